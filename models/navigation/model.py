"""The registered model: all that has been learned of one port's traffic."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from models.navigation.classifier import Classifier
from models.navigation.crbm import Crbm
from models.navigation.patterns import NAMES, Patterns, speed_bands
from models.navigation.routes import Routes
from models.navigation.ship_types import TYPES, habits
from models.navigation.status import RULES, Evidence
from models.navigation.stops import find_stops, numbers
from models.navigation.windows import CHANNELS, LONGEST_HISTORY
from models.servable import ResponseKind
from models.tracks.minutes import minute_tracks

PAPER_METHOD = "crbm_kmeans"
_REQUIRED = ("mmsi", "reported_at", "latitude", "longitude")
_STATE, _STATUS, _TYPES = "state.json", "status.cbm", "ship_type.cbm"


@dataclass(frozen=True)
class Navigator:
    """With no arguments, it is the rules that serve until there is enough to train on."""

    history: int = LONGEST_HISTORY
    pattern_method: str = "speed_rule"
    status_method: str = RULES[0]
    crbm: Crbm | None = None
    patterns: dict[str, Patterns] = field(default_factory=dict)
    status_classifier: Classifier | None = None
    type_classifier: Classifier | None = None
    routes: Routes = field(default_factory=lambda: Routes([], [], []))

    loader: ClassVar = "models.navigation.model:Navigator.load"
    needs: ClassVar = ("catboost", "numba", "numpy", "pandas")
    request_columns: ClassVar = (*_REQUIRED, "speed_knots", "heading_deg")
    response_columns: ClassVar[dict[str, ResponseKind]] = {
        "mmsi": "long",
        "minute_at": "string",
        "pattern": "string",
        "inferred_status": "long",
        "status_confidence": "double",
    }

    def pattern_of(self, evidence: Evidence, method: str | None = None) -> np.ndarray:
        """Return positions in ``NAMES``, or -1 for a method that is not trained."""
        method = method or self.pattern_method
        if method == "speed_rule":
            return speed_bands(evidence.knots)
        if not self.crbm:
            return np.full(len(evidence.windows), -1)
        codes = self.crbm.encode(evidence.windows) if method == PAPER_METHOD else evidence.windows
        return self.patterns[method].named(codes)

    def status_of(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        if self.status_classifier and self.crbm:
            return self.status_classifier.predict(evidence.features(self.status_method, self.crbm))
        return evidence.by_rule(self.status_method)

    def describe(self, minutes: pd.DataFrame, stops: pd.DataFrame) -> pd.DataFrame:
        """Return the minutes with their pattern and status. No inference sees a reported one."""
        evidence = Evidence.of(minutes, stops, self.history)
        inferred, confidence = self.status_of(evidence)
        reported = numbers(minutes, "reported_status")
        is_contradicted = evidence.contradicts(reported, inferred, confidence)
        paper = self.pattern_of(evidence, PAPER_METHOD)
        served = paper if self.pattern_method == PAPER_METHOD else self.pattern_of(evidence)
        return minutes.assign(
            pattern=pd.Categorical.from_codes(served, NAMES),
            crbm_pattern=pd.Categorical.from_codes(paper, NAMES),
            inferred_status=inferred,
            status_confidence=confidence,
            is_status_contradicted=is_contradicted,
        )

    def infer_types(self, sums: pd.DataFrame) -> pd.DataFrame:
        """Return ``mmsi``, ``inferred_type`` and ``type_confidence``, from sums of habits."""
        ships = habits(sums)
        if not self.type_classifier or ships.empty:
            return pd.DataFrame(columns=["mmsi", "inferred_type", "type_confidence"])
        kinds, confidence = self.type_classifier.predict(ships.to_numpy())
        return pd.DataFrame(
            {
                "mmsi": ships.index,
                "inferred_type": np.take(TYPES, kinds),
                "type_confidence": confidence,
            }
        )

    def answer(self, request: pd.DataFrame) -> pd.DataFrame:
        """Answer position reports with a row for each ship and minute that they span."""
        given = request.reindex(columns=list(self.request_columns))
        if missing := [name for name in _REQUIRED if given[name].isna().any()]:
            raise ValueError(f"Every report needs {', '.join(missing)}.")
        times = pd.to_datetime(given.pop("reported_at"), utc=True, format="ISO8601")
        reports = given.astype(float).assign(reported_at=times)
        reports["heading_deg"] = reports["heading_deg"].where(reports["heading_deg"] < 360)
        # AIS gives 91 and 181 for a position that is not available.
        has_place = (reports["latitude"].abs() <= 90) & (reports["longitude"].abs() <= 180)
        minutes = minute_tracks(reports[has_place])
        if minutes.empty:
            raise ValueError("The reports must follow a ship for two minutes or more.")
        states = self.describe(minutes, find_stops(minutes))[list(self.response_columns)]
        return states.astype({"minute_at": str, "pattern": str, "status_confidence": float})

    def save(self, folder: Path) -> None:
        state = {
            "history": self.history,
            "pattern_method": self.pattern_method,
            "status_method": self.status_method,
            "crbm": self.crbm and self.crbm.weights.tolist(),
            "patterns": {method: asdict(each) for method, each in self.patterns.items()},
            "routes": asdict(self.routes),
        }
        (folder / _STATE).write_text(json.dumps(state))
        for name, classifier in ((_STATUS, self.status_classifier), (_TYPES, self.type_classifier)):
            if classifier:
                classifier.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> Self:
        state = json.loads((folder / _STATE).read_text())
        weights, patterns, routes = (state.pop(name) for name in ("crbm", "patterns", "routes"))
        return cls(
            **state,
            crbm=weights and Crbm(np.array(weights, np.float32), CHANNELS),
            patterns={method: Patterns(**each) for method, each in patterns.items()},
            status_classifier=Classifier.load(folder / _STATUS),
            type_classifier=Classifier.load(folder / _TYPES),
            routes=Routes(**routes),
        )
