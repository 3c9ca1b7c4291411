"""The one Keras fitting loop: a seeded ensemble, in backend-neutral Keras 3.

Importing this module loads TensorFlow, so import it where it is used.
"""

import os
from collections.abc import Callable, Sequence

import numpy as np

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

Weights = list[np.ndarray]

# A log of a few hundred calls is learned by heart in more passes, and a long one gains nothing.
EPOCHS = 4
LARGEST_BATCH = 192
# For the largest batch. Smaller ones are noisier, and get less.
LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.1
HUBER_DELTA = 0.1
PREDICTION_ROWS = 8_192


def _weighted_huber(packed: keras.KerasTensor, forecast: keras.KerasTensor) -> keras.KerasTensor:
    outcome, weight = keras.ops.split(packed, 2, axis=-1)
    error = keras.ops.abs(outcome - forecast)
    inner = keras.ops.minimum(error, HUBER_DELTA)
    return keras.ops.sum(weight * inner * (error - inner / 2), axis=-1)


def fit_ensemble(
    build: Callable[[], keras.Model],
    inputs: Sequence[np.ndarray],
    outcomes: np.ndarray,
    weights: np.ndarray,
    seeds: Sequence[int],
) -> list[Weights]:
    """Return the trained weights of one network for each seed.

    A NaN outcome has no weight, so one network learns several targets from rows that lack some.
    """
    packed = np.hstack([np.nan_to_num(outcomes), weights * ~np.isnan(outcomes)]).astype("float32")
    batch = int(np.clip(len(packed) // 32, 8, LARGEST_BATCH))
    steps = len(packed) // batch

    # Tracing the training step costs more than running it, so all seeds take turns in one model.
    model = build()
    rate = LEARNING_RATE * (batch / LARGEST_BATCH) ** 0.5
    schedule = keras.optimizers.schedules.CosineDecay(rate, EPOCHS * steps)
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=WEIGHT_DECAY)
    model.compile(optimizer, _weighted_huber, steps_per_execution=32, jit_compile=False)
    optimizer.build(model.trainable_variables)
    untrained = [variable.numpy() for variable in optimizer.variables]

    members = []
    for seed in seeds:
        keras.utils.set_random_seed(seed)
        # A network's variables include the state of its noise, which so follows the seed too.
        start = [variable.numpy() for variable in _state(build())] + untrained
        for variable, value in zip(_state(model) + optimizer.variables, start, strict=True):
            variable.assign(value)
        shuffler = np.random.default_rng(seed)
        for _ in range(EPOCHS):
            order = shuffler.permutation(len(packed))[: steps * batch]
            shuffled = [array[order] for array in inputs]
            model.fit(shuffled, packed[order], batch_size=batch, shuffle=False, verbose=0)
        members.append(model.get_weights())
    return members


def _state(model: keras.Model) -> list[keras.Variable]:
    return [variable for layer in model.layers for variable in layer.variables]


def predict_ensemble(
    model: keras.Model, members: Sequence[Weights], inputs: Sequence[np.ndarray]
) -> np.ndarray:
    """Return the mean of the members' outputs. One pass is quicker eager than traced."""
    outputs = []
    for weights in members:
        model.set_weights(weights)
        chunks = [
            model([array[start : start + PREDICTION_ROWS] for array in inputs], training=False)
            for start in range(0, len(inputs[0]), PREDICTION_ROWS)
        ]
        outputs.append(np.concatenate([keras.ops.convert_to_numpy(chunk) for chunk in chunks]))
    return np.mean(outputs, axis=0, dtype=float)
