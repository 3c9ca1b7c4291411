"""Keras's layers for a whole ensemble at once: every tensor has a first axis of members.

An architecture is a function of ``layers`` and its inputs. Given ``keras.layers`` it makes a stock
Keras model. Given ``StackedLayers`` it computes the same for many sets of that model's weights, in
batched products: with ``keras.ops`` to train them, and with NumPy to forecast, which so does not
wait for TensorFlow to load.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Tensor = Any
Layer = Callable[[Tensor], Tensor]
Architecture = Callable[..., Tensor]
Weights = list[np.ndarray]

# Members times rows. This many keep a layer's output within the processor's cache.
PREDICTED_AT_ONCE = 2_048


class _NumpyOps:
    """NumPy, with the functions that only ``keras.ops`` has."""

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)

    def relu(self, x: np.ndarray) -> np.ndarray:
        return np.maximum(x, 0)

    def sigmoid(self, x: np.ndarray) -> np.ndarray:
        return (np.tanh(x / 2) + 1) / 2

    def softmax(self, x: np.ndarray, axis: int) -> np.ndarray:
        powers = np.exp(x - x.max(axis, keepdims=True))
        return powers / powers.sum(axis, keepdims=True)


def predict_ensemble(
    architecture: Architecture, members: Sequence[Weights], inputs: Sequence[np.ndarray]
) -> np.ndarray:
    """Return the mean of the members' outputs."""
    stacks = [np.stack(each) for each in zip(*members, strict=True)]
    size, outputs = max(PREDICTED_AT_ONCE // len(members), 1), []
    for start in range(0, len(inputs[0]), size):
        rows = [array[start : start + size] for array in inputs]
        shared = [np.broadcast_to(own, (len(members), *own.shape)) for own in rows]
        made = architecture(StackedLayers(_NumpyOps(), stacks), *shared)
        outputs.append(made.mean(axis=0, dtype=float))
    return np.concatenate(outputs)


class StackedLayers:
    """One pass through a network whose layers with weights follow one another in a chain.

    Args:
        weights: Those of the stock model, in its order, each stacked over the members.
        noise: In training, gives a tensor of some shape from a function of ``keras.random``.
    """

    def __init__(
        self, ops: Any, weights: Iterable[Tensor], noise: Callable[..., Tensor] | None = None
    ) -> None:
        self.ops, self._weights, self._noise = ops, iter(weights), noise

    def take(self, count: int) -> list[Tensor]:
        return [next(self._weights) for _ in range(count)]

    def affine(
        self, x: Tensor, kernel: Tensor, bias: Tensor, activation: str | None = None
    ) -> Tensor:
        members, inputs, units = kernel.shape
        ops = self.ops
        summed = ops.reshape(x, (members, -1, inputs)) @ kernel + ops.expand_dims(bias, 1)
        summed = ops.reshape(summed, (*x.shape[:-1], units))
        return getattr(ops, activation)(summed) if activation else summed

    def Dense(self, units: int, activation: str | None = None, **initializers: str) -> Layer:
        def apply(x: Tensor) -> Tensor:
            kernel, bias = self.take(2)
            return self.affine(x, kernel, bias, activation)

        return apply

    def Conv1D(self, filters: int, width: int, activation: str | None = None) -> Layer:
        def apply(x: Tensor) -> Tensor:
            kernel, bias = self.take(2)
            # Not slices, whose gradient is slow.
            steps, count = self.ops.unstack(x, axis=2), x.shape[2] - width + 1
            taps = [self.ops.stack(steps[at : at + count], 2) for at in range(width)]
            patches = self.ops.concatenate(taps, -1)
            flat = self.ops.reshape(kernel, (kernel.shape[0], -1, filters))
            return self.affine(patches, flat, bias, activation)

        return apply

    def LSTM(self, units: int, *, return_sequences: bool = False, unroll: bool) -> "_Recurrent":
        return _Recurrent(self, _lstm, return_sequences)

    def GRU(self, units: int, *, return_sequences: bool = False, unroll: bool) -> "_Recurrent":
        return _Recurrent(self, _gru, return_sequences)

    def Bidirectional(self, recurrent: "_Recurrent") -> Layer:
        """The backward layers run as so many more members."""
        ops = self.ops

        def apply(x: Tensor) -> Tensor:
            weights = [ops.concatenate(two) for two in zip(self.take(3), self.take(3), strict=True)]
            both = recurrent.run(ops.concatenate([x, ops.flip(x, 2)]), weights)
            forward, backward = ops.split(both, 2)
            in_order = ops.flip(backward, 2) if recurrent.return_sequences else backward
            return ops.concatenate([forward, in_order], -1)

        return apply

    # Members see different rows, so one draw of noise serves them all, however many they are.
    def GaussianNoise(self, spread: float) -> Layer:
        noise = self._noise
        return lambda x: x + spread * noise("normal", x.shape[1:]) if noise else x

    def Dropout(self, rate: float) -> Layer:
        def apply(x: Tensor) -> Tensor:
            if not self._noise:
                return x
            is_kept = self._noise("uniform", x.shape[1:]) >= rate
            return x * (self.ops.cast(is_kept, "float32") / (1 - rate))

        return apply

    def Softmax(self, axis: int) -> Layer:
        return lambda x: self.ops.softmax(x, axis + 1)

    def Dot(self, axes: int) -> Layer:
        ops = self.ops
        return lambda two: ops.sum(
            ops.expand_dims(two[0], -1) * ops.expand_dims(two[1], -2), axes + 1
        )

    def RepeatVector(self, count: int) -> Layer:
        return lambda x: self.ops.stack([x] * count, 2)

    def Flatten(self) -> Layer:
        return lambda x: self.ops.reshape(x, (*x.shape[:2], -1))

    def Concatenate(self) -> Layer:
        return lambda parts: self.ops.concatenate(parts, -1)

    def Multiply(self) -> Layer:
        return lambda two: two[0] * two[1]


@dataclass(frozen=True)
class _Recurrent:
    layers: StackedLayers
    states: Callable[..., list[Tensor]]
    return_sequences: bool

    def __call__(self, x: Tensor) -> Tensor:
        return self.run(x, self.layers.take(3))

    def run(self, x: Tensor, weights: Sequence[Tensor]) -> Tensor:
        states = self.states(self.layers, x, *weights)
        return self.layers.ops.stack(states, 2) if self.return_sequences else states[-1]


def _lstm(
    layers: StackedLayers, x: Tensor, kernel: Tensor, recurrent: Tensor, bias: Tensor
) -> list[Tensor]:
    ops = layers.ops
    state = cell = ops.zeros((*x.shape[:2], recurrent.shape[1]), "float32")
    states = []
    for step in ops.unstack(layers.affine(x, kernel, bias), axis=2):
        admit, keep, new, show = ops.split(step + state @ recurrent, 4, -1)
        cell = ops.sigmoid(keep) * cell + ops.sigmoid(admit) * ops.tanh(new)
        state = ops.sigmoid(show) * ops.tanh(cell)
        states.append(state)
    return states


def _gru(
    layers: StackedLayers, x: Tensor, kernel: Tensor, recurrent: Tensor, biases: Tensor
) -> list[Tensor]:
    """As Keras has it by default, the reset gate applies after the recurrent product."""
    ops = layers.ops
    bias, recurrent_bias = ops.unstack(biases, axis=1)
    state = ops.zeros((*x.shape[:2], recurrent.shape[1]), "float32")
    states = []
    for step in ops.unstack(layers.affine(x, kernel, bias), axis=2):
        keep, reset, new = ops.split(step, 3, -1)
        carried = ops.split(layers.affine(state, recurrent, recurrent_bias), 3, -1)
        new = ops.tanh(new + ops.sigmoid(reset + carried[1]) * carried[2])
        state = new + ops.sigmoid(keep + carried[0]) * (state - new)
        states.append(state)
    return states
