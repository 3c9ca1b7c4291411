"""The swing of a load on a rope, and what can be learned of it from a noisy angle alone."""

import numpy as np

GRAVITY = 9.81
STEP_SECONDS = 0.05
# How fast, in radians a second, the estimate of the swing follows its sensor.
_PACE = 4.0
# The stated rope counts for as much as a tenth of a second of hard acceleration.
_TRUST_IN_STATED_ROPE = 0.05
# A gust can pass for a wrong rope, so the estimate keeps within this factor of the stated one.
_MOST_CORRECTION = 1.3


def swing_frequency(rope_m: np.ndarray) -> np.ndarray:
    """In radians a second."""
    return np.sqrt(GRAVITY / rope_m)


def swing(
    angle: np.ndarray, rate: np.ndarray, push: np.ndarray, rope_m: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Take one leapfrog step, which neither feeds a free swing nor damps it."""
    midway = angle + STEP_SECONDS / 2 * rate
    rate = rate + STEP_SECONDS * (push * np.cos(midway) - GRAVITY * np.sin(midway)) / rope_m
    return midway + STEP_SECONDS / 2 * rate, rate


class Observer:
    """Estimates the angle, its rate and the rope's length. It knows nothing of the wind."""

    def __init__(self, first_angle: np.ndarray, stated_rope_m: np.ndarray) -> None:
        self.angle, self.rate, self.rope_m = first_angle, np.zeros_like(first_angle), stated_rope_m
        self._limits = 1 / (stated_rope_m * _MOST_CORRECTION), _MOST_CORRECTION / stated_rope_m
        self._evidence = np.full_like(first_angle, _TRUST_IN_STATED_ROPE)

    def follow(self, acceleration: np.ndarray, measured_angle: np.ndarray) -> None:
        """Take a step in which the trolley had this acceleration, and then read the sensor."""
        angle, rate = swing(self.angle, self.rate, -acceleration, self.rope_m)
        surprise = measured_angle - angle
        self.angle = angle + STEP_SECONDS * 2**0.5 * _PACE * surprise
        self.rate = rate + STEP_SECONDS * _PACE**2 * surprise
        # The angle accelerates by force / rope, so recursive least squares finds 1 / rope.
        force = -acceleration - GRAVITY * angle
        self._evidence = self._evidence + STEP_SECONDS * force**2
        correction = STEP_SECONDS * _PACE**2 * surprise * force / self._evidence
        self.rope_m = 1 / (1 / self.rope_m + correction).clip(*self._limits)
