"""The race of patterns, and the CRBM's own score. Neither needs labels."""

import numpy as np
import pandas as pd

from models.navigation.crbm import Crbm
from models.navigation.model import PAPER_METHOD
from models.navigation.patterns import Patterns, speed_bands
from models.navigation.status import STATUSES
from models.navigation.study import FITTED_ROWS, Score, Study
from models.navigation.windows import CHANNELS, unscaled

# Time warping compares every minute of one window with every minute of another.
WARPED_ROWS = 400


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


def fit_patterns(study: Study, among: np.ndarray, crbm: Crbm) -> dict[str, Patterns]:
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
    fitted = fit_patterns(study, is_fitted, crbm)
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
    choice: dict[str, float] = {}
    mean = future[part == 0].mean(axis=0)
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
