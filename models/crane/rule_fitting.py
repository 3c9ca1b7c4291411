"""Fits the paper's 3 x 5 rule base to samples: each rule's consequent, and every set's shape."""

from dataclasses import replace

import numpy as np

from models.crane.mamdani import RuleBase, Variable

LEVELS = ("low", "medium", "high")
SIGNED_ANGLES = ("large negative", "small negative", "zero", "small positive", "large positive")
# For a log whose angles lie on one side of zero, where the paper's labels would be untrue.
UNSIGNED_ANGLES = ("very low", "low", "medium", "high", "very high")

_ROUNDS = 2
_STEPS = 8
# A centre keeps within this share of the way to its neighbour, so the labels stay in order.
_MOST_SHIFT = 0.45
_MOST_STRETCH = 2.5
# What it costs to change a set, against misses that are shares of the power's range.
_RELUCTANCE = 0.05
_OUTLYING_MISS = 0.1


def fit_rules(samples: np.ndarray, ranges: np.ndarray) -> RuleBase:
    """Fit rows of speed, angle and power. ``ranges`` has the lowest and highest of each."""
    start = _first_guess(samples, ranges)
    base, changes = start, np.zeros(2 * sum(len(own.labels) for own in start.variables))
    for _ in range(_ROUNDS):
        start = replace(start, consequents=_choose_consequents(base, samples))
        changes = _shape_sets(start, changes, samples, ranges[2])
        base = _reshaped(start, changes, ranges[2])
    return base


def _first_guess(samples: np.ndarray, ranges: np.ndarray) -> RuleBase:
    speed, angle, power = (_bulk(own, whole) for own, whole in zip(samples.T, ranges, strict=True))
    is_signed = angle[0] < 0 < angle[2]
    angles = np.interp(np.arange(5), [0, 2, 4], angle * [1, not is_signed, 1])
    # The output's sets lie whole inside its universe, or no centroid could reach its ends.
    margin = np.ptp(ranges[2]) / 2
    base = RuleBase(
        _variable("speed", ranges[0], LEVELS, speed),
        _variable("angle", ranges[1], SIGNED_ANGLES if is_signed else UNSIGNED_ANGLES, angles),
        _variable(
            "power", ranges[2] + [-margin, margin], LEVELS, np.linspace(power[0], power[2], 3)
        ),
        (0,) * 15,
    )
    strengths = base.strengths(*samples.T[:2]) ** 2
    typical = strengths @ samples[:, 2] / strengths.sum(axis=1)
    nearest = np.abs(typical[:, None] - base.output.centres).argmin(axis=1)
    return replace(base, consequents=tuple(nearest.tolist()))


def _bulk(values: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Return a low, a middle and a high value, which a few wild readings do not move."""
    low, middle, high = np.quantile(values, [0.02, 0.5, 0.98], method="nearest")
    if low == high:
        low, high = whole
    quarter = (high - low) / 4
    return np.array([low, np.clip(middle, low + quarter, high - quarter), high])


def _variable(name: str, whole: np.ndarray, labels: tuple[str, ...], at: np.ndarray) -> Variable:
    low, high = whole.tolist()
    return Variable(
        name, low, high, labels, tuple(at.tolist()), tuple((0.35 * np.gradient(at)).tolist())
    )


def _choose_consequents(base: RuleBase, samples: np.ndarray) -> tuple[int, ...]:
    """Try each rule's other outputs in turn, and keep those that lower the error."""

    def error(consequents: tuple[int, ...]) -> float:
        fitted = replace(base, consequents=consequents)(*samples.T[:2])
        return float(np.abs(fitted - samples[:, 2]).mean())

    best, least = base.consequents, error(base.consequents)
    for rule in range(len(best)):
        for output in range(len(LEVELS)):
            trial = (*best[:rule], output, *best[rule + 1 :])
            # A rule that hardly fires must not be turned by a gain in the last decimal.
            if trial != best and (own := error(trial)) < 0.999 * least:
                best, least = trial, own
    return best


def _shape_sets(
    start: RuleBase, changes: np.ndarray, samples: np.ndarray, powers: np.ndarray
) -> np.ndarray:
    from scipy.optimize import least_squares

    def misses(own: np.ndarray) -> np.ndarray:
        fitted = _reshaped(start, own, powers)(*samples.T[:2])
        return np.append((fitted - samples[:, 2]) / np.ptp(start.output.centres), _RELUCTANCE * own)

    return least_squares(
        misses,
        changes,
        method="dogbox",
        bounds=(-1, 1),
        loss="soft_l1",
        f_scale=_OUTLYING_MISS,
        max_nfev=_STEPS,
    ).x


def _reshaped(start: RuleBase, changes: np.ndarray, powers: np.ndarray) -> RuleBase:
    """Apply a shift and a stretch, each from -1 to 1, to every set."""
    sizes = np.cumsum([len(variable.labels) for variable in start.variables])
    parts = np.split(changes.reshape(2, -1), sizes[:-1], axis=1)
    # With its centres among the sampled powers, the output can never leave them.
    limits = [
        (start.first.low, start.first.high),
        (start.second.low, start.second.high),
        (*powers,),
    ]
    variables = []
    for variable, own, (low, high) in zip(start.variables, parts, limits, strict=True):
        shifts, stretches = own
        gaps = np.diff(variable.centres)
        room = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
        centres = np.clip(variable.centres + _MOST_SHIFT * room * shifts, low, high)
        widths = variable.widths * _MOST_STRETCH**stretches
        variables.append(
            replace(variable, centres=tuple(centres.tolist()), widths=tuple(widths.tolist()))
        )
    first, second, output = variables
    return RuleBase(first, second, output, start.consequents)
