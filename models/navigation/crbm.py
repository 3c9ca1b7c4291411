"""A conditional restricted Boltzmann machine with Gaussian visible units.

A window is a row of minutes, oldest first: the last is visible, and those before it are its
history. All weights are one matrix with a row for each number of a window, and one for the biases.
Its columns feed the hidden units and then the visible ones, so that one product gives every unit's
input, and one more gives every gradient.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

BATCH_ROWS, STEPS = 256, 3_000
LEARNING_RATE, MOMENTUM, WEIGHT_DECAY = 0.002, 0.9, 0.0002
MEAN_FIELD_STEPS = 10
# As many windows as stay in the processor's cache between one operation and the next.
BLOCK_ROWS = 2_048


@dataclass(frozen=True)
class Crbm:
    weights: np.ndarray
    visible: int

    @classmethod
    def untrained(cls, width: int, visible: int, hidden: int, seed: int) -> Self:
        weights = np.zeros((width + 1, hidden + visible), np.float32)
        weights[:-1, :hidden] = np.random.default_rng(seed).normal(0, 0.01, (width, hidden))
        # It starts by expecting that each minute repeats the one before.
        weights[-1 - 2 * visible : -1 - visible, hidden:] = np.eye(visible)
        return cls(weights, visible)

    @classmethod
    def fit(cls, windows: np.ndarray, visible: int, hidden: int, seed: int) -> Self:
        start = cls.untrained(windows.shape[1], visible, hidden, seed)
        return start.trained(draw_batches(windows, seed), seed)

    @property
    def hidden(self) -> int:
        return self.weights.shape[1] - self.visible

    def trained(self, batches: Iterable[np.ndarray], seed: int) -> Self:
        """Take a step of one-step contrastive divergence on each batch of windows."""
        random, hidden = np.random.default_rng(seed), self.hidden
        now = slice(-1 - self.visible, -1)
        weights, velocity = self.weights.copy(), np.zeros_like(self.weights)
        coupling = weights[now, :hidden]
        inputs = np.ones((BATCH_ROWS, len(weights)), np.float32)
        errors = np.empty((weights.shape[1], BATCH_ROWS), np.float32)
        for step, batch in enumerate(batches):
            inputs[:, :-1] = batch
            drive = weights.T @ inputs.T
            seen = _sigmoid(drive[:hidden])
            fired = (seen > random.random(seen.shape, np.float32)).astype(np.float32)
            missed = inputs[:, now].T - drive[hidden:] - coupling @ fired
            # Only the visible minute differs in the reconstruction, so the history's part stands.
            imagined = _sigmoid(drive[:hidden] - coupling.T @ missed)
            errors[:hidden], errors[hidden:] = seen - imagined, missed
            gradient = (errors @ inputs).T
            gradient[now, :hidden] += missed @ imagined.T
            gradient[now, hidden:] = 0
            velocity *= MOMENTUM
            velocity += gradient / BATCH_ROWS - WEIGHT_DECAY * weights
            weights += LEARNING_RATE * (1 - step / STEPS) * velocity
        return type(self)(weights, self.visible)

    def encode(self, windows: np.ndarray) -> np.ndarray:
        """Return the hidden units' activations."""
        weights = np.ascontiguousarray(self.weights[:, : self.hidden])
        activations = np.empty((len(windows), self.hidden), np.float32)
        for start in range(0, len(windows), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            _sigmoid(windows[block] @ weights[:-1] + weights[-1], out=activations[block])
        return activations

    def expect(self, windows: np.ndarray) -> np.ndarray:
        """Return each window's last minute, as foreseen from its history alone."""
        history = windows[:, : -self.visible]
        drive = history @ self.weights[: history.shape[1]] + self.weights[-1]
        coupling = self.weights[history.shape[1] : -1, : self.hidden]
        minute = history[:, -self.visible :]
        for _ in range(MEAN_FIELD_STEPS):
            active = _sigmoid(drive[:, : self.hidden] + minute @ coupling)
            minute = drive[:, self.hidden :] + active @ coupling.T
        return minute


def draw_batches(windows: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    for rows in np.random.default_rng(seed).integers(len(windows), size=(STEPS, BATCH_ROWS)):
        yield windows.take(rows, axis=0)


def _sigmoid(drive: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    # By way of tanh, which cannot overflow.
    out = np.multiply(drive, 0.5, out=out)
    np.tanh(out, out=out)
    out *= 0.5
    out += 0.5
    return out
