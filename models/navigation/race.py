"""The races for patterns, status and ship type, each scored on ships that its fit never saw."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from models.navigation.classifier import Classifier
from models.navigation.crbm import Crbm
from models.navigation.model import PAPER_METHOD, Navigator
from models.navigation.patterns import Patterns, speed_bands
from models.navigation.routes import Routes, shapes_of
from models.navigation.ship_types import TYPES, habit_sums, habits
from models.navigation.status import LEARNERS, RULES, STATUSES, Evidence
from models.navigation.study import Options, Study
from models.navigation.windows import CHANNELS, unscaled

FEWEST_SHIPS, FEWEST_MINUTES = 3, 1_000
FEWEST_OF_A_TYPE = 4
FITTED_ROWS = 10_000
# Time warping compares every minute of one window with every minute of another.
WARPED_ROWS = 400

Score = tuple[str, str, str, float, int]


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
        _fit_patterns(study, everything, crbm),
        _fit_status(study, everything, status_method, crbm) if status_method in LEARNERS else None,
        routes=Routes.fit(shapes_of(approaches), options.seed),
    )
    classifier, type_scores = _race_types(study, _habits(navigator, minutes, stops), types)

    methods = {"pattern": pattern_method, "status": status_method}
    methods |= {"ship_type": "habits"} if classifier else {}
    scores = pd.DataFrame(
        [*pattern_scores, *status_scores, *type_scores, *score_next_minute(study)],
        columns=["target", "method", "metric", "value", "n"],
    )
    scores["is_served"] = scores["method"] == scores["target"].map(methods)
    return Result(replace(navigator, type_classifier=classifier), scores.dropna(), methods)


def score_next_minute(study: Study) -> list[Score]:
    windows = study.evidence.windows
    foreseen = np.empty((len(windows), CHANNELS), np.float32)
    for fold, crbm in enumerate(study.crbms):
        foreseen[study.fold == fold] = crbm.expect(windows[study.fold == fold])
    rivals = {"crbm": foreseen, "persistence": windows[:, -2 * CHANNELS : -CHANNELS]}
    scores: list[Score] = []
    for method, guess in rivals.items():
        errors = (unscaled(guess) - unscaled(windows[:, -CHANNELS:]))[study.has_past]
        for target, own in zip(("next_speed_knots", "next_turn_deg"), errors.T, strict=True):
            if len(own):
                scores.append((target, method, "mae", float(np.abs(own).mean()), len(own)))
                scores.append((target, method, "rmse", float(np.sqrt((own**2).mean())), len(own)))
    return scores


def _fit_patterns(study: Study, among: np.ndarray, crbm: Crbm) -> dict[str, Patterns]:
    windows = study.evidence.windows[study.draw(among, FITTED_ROWS)]
    codes = {PAPER_METHOD: crbm.encode(windows), "raw_kmeans": windows}
    return {
        method: Patterns.fit(own, windows, study.options.patterns, study.seed)
        for method, own in codes.items()
    }


def race_patterns(study: Study) -> tuple[str, list[Score]]:
    """Judge patterns by how much they tell of the next minutes' motion, which needs no labels."""
    from sklearn.metrics import adjusted_mutual_info_score

    # One fold of ships chooses and another is reported.
    is_fitted = study.fold >= 2
    crbm = study.crbm_on(is_fitted)
    fitted = _fit_patterns(study, is_fitted, crbm)
    parts = [study.draw(among, 4_000) for among in (is_fitted, study.fold == 0, study.fold == 1)]
    rows, part = np.concatenate(parts), np.repeat([0, 1, 2], list(map(len, parts)))
    evidence, future, reported = study.evidence[rows], study.future[rows], study.reported[rows]
    groupings = {
        PAPER_METHOD: fitted[PAPER_METHOD].groups(crbm.encode(evidence.windows)),
        "raw_kmeans": fitted["raw_kmeans"].groups(evidence.windows),
        "speed_rule": speed_bands(evidence.knots),
    }
    servable = list(groupings)
    groupings |= _warped_groups(study, is_fitted, evidence.windows)

    scores: list[Score] = []
    choice, mean = {}, future[part == 0].mean(axis=0)
    is_labelled = (part == 2) & np.isin(reported, STATUSES)
    for method, groups in groupings.items():
        expected = pd.DataFrame(future[part == 0] - mean).groupby(groups[part == 0]).mean()
        missed = future - mean - expected.reindex(groups, fill_value=0).to_numpy()
        for metric, own in (("validation_r2", part == 1), ("r2", part == 2)):
            spread = ((future[own] - future[own].mean(axis=0)) ** 2).sum()
            r2 = float(1 - (missed[own] ** 2).sum() / spread) if spread > 1e-3 else np.nan
            choice.setdefault(method, np.nan_to_num(r2))
            scores.append(("pattern", method, metric, r2, own.sum()))
        if len(np.unique(reported[is_labelled])) > 1:
            shared = adjusted_mutual_info_score(reported[is_labelled], groups[is_labelled])
            scores.append(("pattern", method, "status_information", shared, is_labelled.sum()))
    return max(servable, key=choice.__getitem__), scores


def _warped_groups(study: Study, among: np.ndarray, windows: np.ndarray) -> dict[str, np.ndarray]:
    """Group windows by tslearn's k-means under time warping, which is too slow to be served."""
    from tslearn.clustering import TimeSeriesKMeans

    series = np.unique(study.evidence.windows[study.draw(among, WARPED_ROWS)], axis=0)
    if len(series) < 10 * study.options.patterns:
        return {}
    means = TimeSeriesKMeans(
        study.options.patterns,
        metric="dtw",
        max_iter=8,
        max_iter_barycenter=3,
        random_state=study.seed,
    ).fit(series.reshape(len(series), -1, CHANNELS))
    return {"tslearn_kmeans": means.predict(windows.reshape(len(windows), -1, CHANNELS))}


def _fit_status(study: Study, among: np.ndarray, method: str, crbm: Crbm) -> Classifier | None:
    """Learn from the reports that the motion allows: a crew's forgotten switch teaches nothing."""
    is_credible = np.isin(study.reported, STATUSES) & ~study.evidence.rules_out(study.reported)
    rows = study.draw(among & is_credible, FITTED_ROWS)
    labels = study.reported[rows].astype(int)
    # A model that never met one of the three could never say it.
    if len(np.unique(labels)) < len(STATUSES):
        return None
    return Classifier.fit(study.evidence[rows].features(method, crbm), labels, study.seed)


def race_status(study: Study) -> tuple[str, list[Score]]:
    """Score against every reported status of the three, credible or not."""
    is_labelled = np.isin(study.reported, STATUSES)
    if not is_labelled.any():
        return RULES[0], []
    answers = {rule: study.evidence.by_rule(rule) for rule in RULES}
    for method in LEARNERS:
        status, confidence = np.zeros((2, len(study.fold)))
        for fold, crbm in enumerate(study.crbms):
            own = study.fold == fold
            classifier = _fit_status(study, ~own, method, crbm)
            if not classifier:
                break
            features = study.evidence[own].features(method, crbm)
            status[own], confidence[own] = classifier.predict(features)
        else:
            answers[method] = status, confidence

    def best(among: np.ndarray) -> str:
        rows = among & is_labelled
        if len(np.unique(study.reported[rows])) < len(STATUSES):
            return RULES[0]
        return max(answers, key=lambda m: _balanced(study.reported[rows], answers[m][0][rows]))

    # The winner's own score flatters it. Here each fold takes the winner of the other folds.
    chosen = np.zeros((2, len(study.fold)))
    for fold in study.folds:
        own = study.fold == fold
        chosen[:, own] = np.array(answers[best(~own)])[:, own]
    scored = {
        method: (status[is_labelled], confidence[is_labelled])
        for method, (status, confidence) in {**answers, "winner_of_other_ships": chosen}.items()
    }
    return best(is_labelled), _class_scores("status", study.reported[is_labelled], scored)


def _habits(navigator: Navigator, minutes: pd.DataFrame, stops: pd.DataFrame) -> pd.DataFrame:
    patterns = navigator.pattern_of(Evidence.of(minutes, stops, navigator.history))
    return habits(habit_sums(minutes, patterns))


def _race_types(
    study: Study, ships: pd.DataFrame, types: pd.Series
) -> tuple[Classifier | None, list[Score]]:
    """Return a classifier only if it beats naming the commonest type."""
    kinds = types.reindex(ships.index).map({name: n for n, name in enumerate(TYPES)})
    kinds = kinds[kinds.map(kinds.value_counts()) >= FEWEST_OF_A_TYPE].astype(int).sort_values()
    features, labels = ships.loc[kinds.index].to_numpy(), kinds.to_numpy()
    if len(np.unique(labels)) < 2:
        return None, []
    folds = np.arange(len(labels)) % FEWEST_OF_A_TYPE
    inferred, commonest = np.zeros((2, 2, len(labels)))
    for own in (folds == fold for fold in range(FEWEST_OF_A_TYPE)):
        classifier = Classifier.fit(features[~own], labels[~own], study.seed)
        if not classifier:
            return None, []
        inferred[:, own] = classifier.predict(features[own])
        shares = np.bincount(labels[~own]) / (~own).sum()
        commonest[:, own] = [[shares.argmax()], [shares.max()]]
    answers = {"habits": tuple(inferred), "commonest": tuple(commonest)}
    is_better = _balanced(labels, inferred[0]) > _balanced(labels, commonest[0])
    classifier = Classifier.fit(features, labels, study.seed) if is_better else None
    return classifier, _class_scores("ship_type", labels, answers)


def _balanced(truth: np.ndarray, guess: np.ndarray) -> float:
    return float(np.mean([(guess[truth == each] == each).mean() for each in np.unique(truth)]))


def _class_scores(
    target: str, truth: np.ndarray, answers: Mapping[str, tuple[np.ndarray, ...]]
) -> list[Score]:
    return [
        (target, method, metric, float(value), len(truth))
        for method, (guess, confidence) in answers.items()
        for metric, value in (
            ("balanced_accuracy", _balanced(truth, guess)),
            ("accuracy", (truth == guess).mean()),
            ("mean_confidence", confidence.mean()),
        )
    ]
