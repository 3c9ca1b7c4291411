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
BLOCK_ROWS = 1_024
DICE = 2**16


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
        hidden, now = self.hidden, slice(-1 - self.visible, -1)
        weights, velocity = self.weights.copy(), np.zeros_like(self.weights)
        # A sigmoid is (1 + tanh(x / 2)) / 2. The halves go on the weights, which are few, and the
        # hidden units' activations stay between -1 and 1.
        halves = np.where(np.arange(weights.shape[1]) < hidden, 0.5, 1).astype(np.float32)
        inputs = np.ones((BATCH_ROWS, len(weights)), np.float32)
        for step, (batch, dice) in enumerate(zip(batches, throw_dice(hidden, seed), strict=False)):
            inputs[:, :-1] = batch
            halved = weights * halves
            errors = halved.T @ inputs.T
            drive, missed = errors[:hidden], errors[hidden:]
            seen = np.tanh(drive)
            missed += weights[now, :hidden] @ (seen > dice).astype(np.float32)
            np.subtract(inputs[:, now].T, missed, out=missed)
            # Only the visible minute differs in the reconstruction, so the history's part stands.
            imagined = np.tanh(drive - halved[now, :hidden].T @ missed)
            np.subtract(seen, imagined, out=drive)
            gradient = inputs.T @ errors.T
            imagined += 1
            gradient[now, :hidden] += missed @ imagined.T
            gradient[now, hidden:] = 0
            velocity *= MOMENTUM
            velocity += gradient * (halves / BATCH_ROWS) - WEIGHT_DECAY * weights
            weights += LEARNING_RATE * (1 - step / STEPS) * velocity
        return type(self)(weights, self.visible)

    def encode(self, windows: np.ndarray) -> np.ndarray:
        """Return the hidden units' activations."""
        halved = self.weights[:, : self.hidden] / 2
        # Adding a whole block at once is quicker than adding one short row to each of its rows.
        biases = np.tile(halved[-1], (BLOCK_ROWS, 1))
        activations = np.empty((len(windows), self.hidden), np.float32)
        for start in range(0, len(windows), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            block = np.matmul(windows[rows], halved[:-1], out=activations[rows])
            block += biases[: len(block)]
            _sigmoid_of_twice(block)
        return activations

    def expect(self, windows: np.ndarray) -> np.ndarray:
        """Return each window's last minute, as foreseen from its history alone."""
        history = windows[:, : -self.visible]
        drive = history @ self.weights[: history.shape[1]] + self.weights[-1]
        coupling = self.weights[history.shape[1] : -1, : self.hidden]
        minute = history[:, -self.visible :]
        for _ in range(MEAN_FIELD_STEPS):
            active = _sigmoid_of_twice((drive[:, : self.hidden] + minute @ coupling) / 2)
            minute = drive[:, self.hidden :] + active @ coupling.T
        return minute


def draw_batches(windows: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    for rows in np.random.default_rng(seed).integers(len(windows), size=(STEPS, BATCH_ROWS)):
        yield windows.take(rows, axis=0)


def throw_dice(hidden: int, seed: int) -> Iterator[np.ndarray]:
    """Yield for each step uniform numbers from -1 to 1, as a random stretch of one long draw."""
    random, size = np.random.default_rng(seed), hidden * BATCH_ROWS
    pool = 2 * random.random(DICE + size, np.float32) - 1
    for start in random.integers(DICE, size=STEPS).tolist():
        yield pool[start : start + size].reshape(hidden, BATCH_ROWS)


def _sigmoid_of_twice(drive: np.ndarray) -> np.ndarray:
    """Work in place, by way of tanh, which cannot overflow."""
    np.tanh(drive, out=drive)
    drive *= 0.5
    drive += 0.5
    return drive
