"""Many perceptrons as one tensor: a row of genes for each, trained together by back-propagation.

A perceptron has one log-sigmoid layer and a linear output. Its genes are a row for each hidden
neuron (input weights, bias, output weight), so crossover can move neurons whole. The output's bias
is shared out among the neurons, as a last gene of each.

The gradient is a few lines, so this is NumPy: it needs no tracing, and a nightly forecast does not
wait for TensorFlow to load.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

BATCH = 256
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.03
# Within this of the outcome the loss is squared, and beyond it absolute.
HUBER_DELTA = 0.05
_PREDICTED_AT_ONCE = 1_024
_INPUT, _OUTPUT, _OFFSET = np.s_[..., :-2], np.s_[..., -2], np.s_[..., -1]


@dataclass(frozen=True)
class Examples:
    """``inputs`` end in a column of ones. An output below its row's floor counts as that floor."""

    inputs: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray
    floors: np.ndarray

    def __len__(self) -> int:
        return len(self.outcomes)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(values[rows] for values in vars(self).values()))

    def sample(self, most: int, rng: np.random.Generator) -> Self:
        return self if len(self) <= most else self[rng.choice(len(self), most, replace=False)]


def random_genes(members: int, neurons: int, inputs: int, rng: np.random.Generator) -> np.ndarray:
    genes = rng.normal(0, inputs**-0.5, (members, neurons, inputs + 2)).astype("float32")
    genes[_OUTPUT] = rng.normal(0, 0.3 * neurons**-0.5, (members, neurons))
    genes[_OFFSET] = -genes[_OUTPUT].sum(axis=1, keepdims=True) / 2
    return genes


def _forward(genes: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the hidden layer as tanh(z / 2), which is 2 * sigmoid(z) - 1, and the outputs."""
    members, neurons, _ = genes.shape
    hidden = (genes[_INPUT] / 2).reshape(members * neurons, -1) @ inputs.T
    hidden = np.tanh(hidden, out=hidden).reshape(members, neurons, -1)
    halves = genes[_OUTPUT] / 2
    offsets = halves.sum(axis=1) + genes[_OFFSET].mean(axis=1)
    return hidden, (halves[:, None] @ hidden)[:, 0] + offsets[:, None]


def outputs(genes: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Return a row of outputs for each member."""
    starts = range(0, max(len(inputs), 1), _PREDICTED_AT_ONCE)
    return np.hstack([_forward(genes, inputs[at : at + _PREDICTED_AT_ONCE])[1] for at in starts])


def errors(genes: np.ndarray, examples: Examples) -> np.ndarray:
    """Return each member's weighted mean absolute error."""
    made = np.maximum(outputs(genes, examples.inputs), examples.floors)
    return np.abs(made - examples.outcomes) @ examples.weights / examples.weights.sum()


def gradient(genes: np.ndarray, batch: Examples) -> np.ndarray:
    """Return the gradient of each member's mean Huber loss, over its delta."""
    hidden, made = _forward(genes, batch.inputs)
    pull = np.clip((made - batch.outcomes) / HUBER_DELTA, -1, 1) * (batch.weights / len(batch))
    # An output under the floor is right for an outcome on it, however far under.
    pull[(made < batch.floors) & (batch.outcomes <= batch.floors)] = 0
    total = pull.sum(axis=1, keepdims=True)

    slopes = np.empty_like(genes)
    slopes[_OFFSET] = total / genes.shape[1]
    slopes[_OUTPUT] = ((hidden @ pull[..., None])[..., 0] + total) / 2
    # In place, since these are the only large arrays: the sigmoid's slope is (1 - tanh^2) / 4.
    np.square(hidden, out=hidden)
    hidden -= 1
    hidden *= pull[:, None]
    sums = (hidden.reshape(-1, len(batch)) @ batch.inputs).reshape(*genes.shape[:2], -1)
    slopes[_INPUT] = sums * (genes[_OUTPUT] / -4)[..., None]
    return slopes


class Descent:
    """AdamW for every member at once. ``average`` trails the genes, without their jitter."""

    def __init__(self, genes: np.ndarray, averaged_steps: float) -> None:
        self.genes, self.average = genes.copy(), genes.copy()
        self._momentum, self._energy = np.zeros_like(genes), np.zeros_like(genes)
        self.rate = LEARNING_RATE
        self._averaged_steps, self._steps = averaged_steps, 0

    def run(self, examples: Examples, steps: int, rng: np.random.Generator) -> np.ndarray:
        for rows in rng.integers(len(examples), size=(steps, min(BATCH, len(examples)))):
            slopes = gradient(self.genes, examples[rows])
            self._steps += 1
            self._momentum += 0.1 * (slopes - self._momentum)
            self._energy += 0.01 * (slopes * slopes - self._energy)
            rate = self.rate * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
            self.genes *= 1 - self.rate * WEIGHT_DECAY
            self.genes -= rate * self._momentum / (np.sqrt(self._energy) + 1e-7)
            self.average += (self.genes - self.average) / min(self._steps, self._averaged_steps)
        return self.average.copy()
