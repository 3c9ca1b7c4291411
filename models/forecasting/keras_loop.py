"""The one Keras fitting loop: all seeds of an ensemble in one step, in backend-neutral Keras 3.

Importing this module loads TensorFlow, so import it where it is used.
"""

import os
from collections.abc import Iterator, Sequence

import numpy as np

from models.forecasting.stacked_layers import Architecture, StackedLayers, Tensor, Weights

for _name, _value in {
    "KERAS_BACKEND": "tensorflow",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    # oneDNN may reorder sums from one run to the next, and is no faster on networks this small.
    "TF_ENABLE_ONEDNN_OPTS": "0",
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
}.items():
    os.environ.setdefault(_name, _value)

import keras  # noqa: E402

if keras.backend.backend() == "tensorflow":
    import tensorflow as tf

    # Same seed, same result, on a GPU too.
    tf.config.experimental.enable_op_determinism()

# A log of a few hundred calls is learned by heart in more passes, and a long one gains nothing.
EPOCHS = 4
LARGEST_BATCH = 192
# For the largest batch. Smaller ones are noisier, and get less.
LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.1
HUBER_DELTA = 0.1


def stock_model(architecture: Architecture, inputs: Sequence[np.ndarray]) -> keras.Model:
    """Return one untrained member as an ordinary Keras model, which takes any member's weights."""
    tensors = [keras.Input(array.shape[1:]) for array in inputs]
    return keras.Model(tensors, architecture(keras.layers, *tensors))


def batch_size(rows: int) -> int:
    return int(np.clip(rows // 32, 8, LARGEST_BATCH))


def fit_ensemble(
    architecture: Architecture,
    inputs: Sequence[np.ndarray],
    outcomes: np.ndarray,
    weights: np.ndarray,
    seeds: Sequence[int],
) -> list[Weights]:
    """Return the trained weights of one network for each seed.

    A NaN outcome has no weight, so one network learns several targets from rows that lack some.
    """
    batch = batch_size(len(outcomes))
    steps = len(outcomes) // batch
    randoms = [np.random.default_rng(seed) for seed in seeds]
    model = stock_model(architecture, inputs)
    ensemble = _Ensemble(
        architecture,
        [list(_drawn_again(model, random)) for random in randoms],
        [np.nan_to_num(outcomes), weights * ~np.isnan(outcomes), *inputs],
    )
    rate = LEARNING_RATE * (batch / LARGEST_BATCH) ** 0.5
    schedule = keras.optimizers.schedules.CosineDecay(rate, EPOCHS * steps)
    ensemble.compile(keras.optimizers.AdamW(schedule, weight_decay=WEIGHT_DECAY))
    orders = [
        [random.permutation(len(outcomes))[: steps * batch].astype("int32") for _ in range(EPOCHS)]
        for random in randoms
    ]
    # To Keras, each step's rows for every member are one example.
    each_step = np.reshape(orders, (len(seeds), -1, batch)).swapaxes(0, 1)
    ensemble.fit(each_step, batch_size=1, shuffle=False, verbose=0)
    return ensemble.members()


def _drawn_again(model: keras.Model, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield starting weights as Keras's defaults draw them, without building a model for each."""
    for variable, value in zip(model.weights, model.get_weights(), strict=True):
        if variable.name == "recurrent_kernel":
            basis, triangle = np.linalg.qr(random.normal(size=value.shape[::-1]))
            yield (basis * np.sign(np.diag(triangle))).T
        elif variable.name == "kernel" and value.any():
            limit = np.sqrt(6 / (value.size / value.shape[-1] + value.size / value.shape[-2]))
            yield random.uniform(-limit, limit, value.shape)
        else:
            yield value


class _Ensemble(keras.Model):
    """Holds the examples on the device, and is fed the numbers of each member's next rows.

    The members' losses are summed and AdamW treats every weight apart, so each learns as if alone.
    """

    def __init__(
        self, architecture: Architecture, members: list[Weights], examples: list[np.ndarray]
    ) -> None:
        super().__init__(name="ensemble")
        self.architecture = architecture
        self.shapes = tuple((len(members), *array.shape) for array in members[0])
        # One variable for all layers: the optimizer's work, and its tracing, is per variable.
        flat = [np.concatenate([array.ravel() for array in own]) for own in members]
        self.flat = keras.Variable(np.array(flat, "float32"))
        self.examples = [keras.Variable(own.astype("float32"), trainable=False) for own in examples]
        self.seeds = keras.random.SeedGenerator(0)
        self.built = True

    def _stacks(self) -> list[Tensor]:
        ends = np.cumsum([np.prod(shape[1:]) for shape in self.shapes])
        parts = keras.ops.split(self.flat, ends[:-1].tolist(), axis=1)
        return list(map(keras.ops.reshape, parts, self.shapes))

    def members(self) -> list[Weights]:
        stacks = map(keras.ops.convert_to_numpy, self._stacks())
        return [list(own) for own in zip(*stacks, strict=True)]

    def _noise(self, kind: str, shape: Sequence[int]) -> Tensor:
        return getattr(keras.random, kind)(tuple(shape), seed=self.seeds)

    def call(self, rows: Tensor) -> Tensor:
        ops = keras.ops
        outcome, weight, *inputs = (ops.take(own, rows[0], axis=0) for own in self.examples)
        layers = StackedLayers(ops, self._stacks(), self._noise)
        error = ops.abs(outcome - self.architecture(layers, *inputs))
        inner = ops.minimum(error, HUBER_DELTA)
        self.add_loss(ops.sum(weight * inner * (error - inner / 2)) / rows.shape[-1])
        return error
