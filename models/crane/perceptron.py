"""The paper's 2-10-1 network, trained a row at a time with its rates of learning and momentum."""

from collections.abc import Sequence

import numpy as np

HIDDEN = 10
EPOCHS = 150
# The hidden units' two weights and bias, the output's weights, and its bias.
WEIGHTS = 3 * HIDDEN + HIDDEN + 1


def learning_rate(epoch: int) -> float:
    return 0.3 * 0.99 ** (epoch // 20)


def momentum(epoch: int) -> float:
    return 0.3 * 0.99 ** (epoch // 25)


def _logistic(values: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-values))


def _layers(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return views of the hidden layer, the output's weights and the output's bias."""
    hidden = weights[..., : 3 * HIDDEN].reshape(*weights.shape[:-1], 3, HIDDEN)
    return hidden, weights[..., 3 * HIDDEN : -1], weights[..., -1]


def predict(weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    hidden, output, bias = _layers(weights)
    return _logistic(_logistic(inputs @ hidden[:2] + hidden[2]) @ output + bias)


def train(tables: Sequence[np.ndarray], seed: int) -> np.ndarray:
    """Return a network's weights for each table of two inputs and a target from 0 to 1.

    Rows cannot be batched without changing the method, so the networks are: they learn side by
    side and share nothing.
    """
    longest = max(map(len, tables))
    # A short table is padded with rows at which its network stands still.
    rows = np.zeros((longest, len(tables), 5))
    for number, table in enumerate(tables):
        rows[: len(table), number] = np.insert(table, [2, 3], 1, axis=1)

    random = np.random.default_rng(seed)
    weights = np.tile(random.uniform(-1, 1, WEIGHTS), (len(tables), 1))
    slopes, change = np.zeros_like(weights), np.zeros_like(weights)
    hidden, output, bias = _layers(weights)
    hidden_slopes, output_slopes, bias_slopes = _layers(slopes)
    for epoch in range(EPOCHS):
        rate, kept = learning_rate(epoch), momentum(epoch)
        for row in rows[random.permutation(longest)]:
            inputs, target, is_real = row[:, :3], row[:, 3], row[:, 4:]
            units = _logistic(np.vecmat(inputs, hidden))
            answer = _logistic(np.vecdot(units, output) + bias)
            bias_slopes[:] = (target - answer) * answer * (1 - answer)
            output_slopes[:] = bias_slopes[:, None] * units
            hidden_slopes[:] = inputs[:, :, None] * (output_slopes * output * (1 - units))[:, None]
            change += is_real * (rate * slopes + (kept - 1) * change)
            weights += is_real * change
    return weights
