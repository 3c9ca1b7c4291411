"""The races for what ships report of themselves: status and type."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from models.navigation.classifier import Classifier
from models.navigation.crbm import Crbm
from models.navigation.ship_types import TYPES
from models.navigation.status import LEARNERS, RULES, STATUSES
from models.navigation.study import FITTED_ROWS, Score, Study

FEWEST_OF_A_TYPE = 4


def fit_status(study: Study, among: np.ndarray, method: str, crbm: Crbm) -> Classifier | None:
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
            classifier = fit_status(study, ~own, method, crbm)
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
    everyone = answers | {"winner_of_other_ships": (chosen[0], chosen[1])}
    scored = {
        method: (status[is_labelled], confidence[is_labelled])
        for method, (status, confidence) in everyone.items()
    }
    return best(is_labelled), _class_scores("status", study.reported[is_labelled], scored)


def race_types(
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
