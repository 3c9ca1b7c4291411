"""A training: every race, each scored on ships that its fit never saw, and the final fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from models.navigation.label_races import fit_status, race_status, race_types
from models.navigation.model import Navigator
from models.navigation.pattern_race import fit_patterns, race_patterns, score_next_minute
from models.navigation.routes import Routes, shapes_of
from models.navigation.ship_types import habit_sums, habits
from models.navigation.status import LEARNERS, Evidence
from models.navigation.study import Options, Study

FEWEST_SHIPS, FEWEST_MINUTES = 3, 1_000


@dataclass(frozen=True)
class Result:
    navigator: Navigator
    scores: pd.DataFrame
    methods: dict[str, str]


def race(
    minutes: pd.DataFrame,
    stops: pd.DataFrame,
    types: pd.Series,
    approaches: pd.DataFrame,
    options: Options,
    report: Callable[[str], object] = lambda step: None,
) -> Result:
    """Race the methods, then fit the winners on every ship. ``types`` is indexed by MMSI."""
    study = Study(minutes, stops, options)
    everything = np.ones(len(study.fold), bool)
    crbm = study.crbm_on(everything)

    report("Racing the CRBM's patterns against raw windows, tslearn and a speed rule.")
    pattern_method, pattern_scores = race_patterns(study)
    report("Inferring status and type, leaving ships out.")
    status_method, status_scores = race_status(study)
    navigator = Navigator(
        options.history_minutes,
        pattern_method,
        status_method,
        crbm,
        fit_patterns(study, everything, crbm),
        fit_status(study, everything, status_method, crbm) if status_method in LEARNERS else None,
        routes=Routes.fit(shapes_of(approaches), options.seed),
    )
    classifier, type_scores = race_types(study, _habits(navigator, minutes, stops), types)

    methods = {"pattern": pattern_method, "status": status_method}
    methods |= {"ship_type": "habits"} if classifier else {}
    scores = pd.DataFrame(
        [*pattern_scores, *status_scores, *type_scores, *score_next_minute(study)],
        columns=["target", "method", "metric", "value", "n"],
    )
    scores["is_served"] = scores["method"] == scores["target"].map(methods)
    return Result(replace(navigator, type_classifier=classifier), scores.dropna(), methods)


def _habits(navigator: Navigator, minutes: pd.DataFrame, stops: pd.DataFrame) -> pd.DataFrame:
    patterns = navigator.pattern_of(Evidence.of(minutes, stops, navigator.history))
    return habits(habit_sums(minutes, patterns))
