"""The CRBM's training and encoding, beside the textbook's in plain NumPy."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.ais_inputs import cloned, positions, size
from benchmarks.measure import Line, timed
from models.navigation import crbm
from models.navigation.crbm import Crbm
from models.navigation.study import Options
from models.navigation.windows import CHANNELS, windows_of
from models.tracks.minutes import minute_tracks


def sigmoid(drive: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-drive))


def plain_training(start: Crbm, batches: list, uniform: Callable, dtype: type = np.float64) -> list:
    """The textbook's contrastive divergence, from the same start and with the same steps."""
    visible, hidden = start.visible, start.hidden
    weights = start.weights.astype(dtype)
    past, now = slice(-1 - visible), slice(-1 - visible, -1)
    blocks = [(now, slice(hidden)), (past, slice(hidden, None)), (past, slice(hidden))]
    blocks += [(-1, slice(hidden, None)), (-1, slice(hidden))]
    w, a, b, visible_bias, hidden_bias = parameters = [weights[own].copy() for own in blocks]
    velocities = [np.zeros_like(each) for each in parameters]
    for step, batch in enumerate(batches):
        u, v = batch[:, :-visible], batch[:, -visible:]
        h = sigmoid(v @ w + u @ b + hidden_bias)
        fired = (h > uniform(h.shape)).astype(dtype)
        v1 = fired @ w.T + u @ a + visible_bias
        h1 = sigmoid(v1 @ w + u @ b + hidden_bias)
        gradients = [v.T @ h - v1.T @ h1, u.T @ (v - v1), u.T @ (h - h1)]
        gradients += [(v - v1).sum(axis=0), (h - h1).sum(axis=0)]
        for parameter, velocity, gradient in zip(parameters, velocities, gradients, strict=True):
            velocity *= crbm.MOMENTUM
            velocity += gradient / len(batch) - crbm.WEIGHT_DECAY * parameter
            parameter += crbm.LEARNING_RATE * (1 - step / crbm.STEPS) * velocity
    return parameters


def plain_encode(parameters: list, windows: np.ndarray) -> np.ndarray:
    w, _, b, _, hidden_bias = parameters
    return sigmoid(windows[:, len(b) :] @ w + windows[:, : len(b)] @ b + hidden_bias)


def lines(scale: int, folder: Path) -> Iterator[Line]:
    (reports, name), options = positions(folder), Options()
    windows = windows_of(minute_tracks(cloned(reports, scale)), options.history_minutes)
    start = Crbm.untrained(windows.shape[1], CHANNELS, options.hidden_units, 0)
    batches = list(crbm.draw_batches(windows, 0))
    training = timed(partial(start.trained, batches, 0), 3)
    encoding = timed(partial(start.trained(batches, 0).encode, windows), 3)
    drawn, given = f"{len(batches):,} batches of ", size(len(windows), "windows", name, scale)

    for dtype in (np.float64, np.float32):
        peer = f"plain NumPy in {dtype.__name__}"
        uniform = partial(np.random.default_rng(0).random, dtype=dtype)
        train = partial(
            plain_training, start, [own.astype(dtype) for own in batches], uniform, dtype
        )
        yield Line("CRBM training", drawn + given, training, peer, timed(train, 3), 2)
        encode = partial(plain_encode, train(), windows.astype(dtype))
        yield Line("CRBM encoding", given, encoding, peer, timed(encode, 3), 2)
