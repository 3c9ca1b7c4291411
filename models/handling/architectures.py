"""The paper's two networks. `layers` is `keras.layers`, or its twin for a whole ensemble.

Both read a window of earlier calls and the call itself, and give a log ratio for each target.
"""

from typing import Any

from models.forecasting.stacked_layers import Tensor

UNITS = 16
NOISE = 0.1


def _beside_each_step(layers: Any, window: Tensor, call: Tensor) -> Tensor:
    return layers.Concatenate()(
        [window, layers.RepeatVector(window.shape[-2])(layers.Dense(8)(call))]
    )


def _output(layers: Any, hidden: Tensor, targets: int) -> Tensor:
    # Zeros, so that an untrained network forecasts the base and a short log cannot do much harm.
    return layers.Dense(targets, kernel_initializer="zeros")(hidden)


def amo_hcr_dla(layers: Any, window: Tensor, call: Tensor, *, targets: int) -> Tensor:
    """Attention over features, convolution, bidirectional LSTM and GRU, attention over time."""
    attention = layers.Dense(call.shape[-1], "sigmoid")(layers.Dense(16, "tanh")(call))
    attended = layers.Dense(64, "relu")(layers.Multiply()([call, attention]))

    sequence = layers.Conv1D(24, 2, activation="relu")(_beside_each_step(layers, window, attended))
    # The window is short, and unrolled steps run much faster on a CPU than a loop.
    for recurrent in (layers.LSTM, layers.GRU):
        sequence = layers.Bidirectional(recurrent(UNITS, return_sequences=True, unroll=True))(
            sequence
        )
    sequence = layers.GaussianNoise(NOISE)(sequence)
    over_time = layers.Softmax(axis=1)(layers.Dense(1)(sequence))
    summary = layers.Flatten()(layers.Dot(axes=1)([over_time, sequence]))

    joined = layers.Dropout(0.1)(layers.Concatenate()([summary, attended]))
    return _output(layers, layers.Dense(48, "relu")(joined), targets)


def dlm_cca(layers: Any, window: Tensor, call: Tensor, *, targets: int) -> Tensor:
    """The paper's earlier network: LSTM, GRU and noise, with no convolution or attention."""
    sequence = _beside_each_step(layers, window, call)
    sequence = layers.LSTM(2 * UNITS, return_sequences=True, unroll=True)(sequence)
    summary = layers.GaussianNoise(NOISE)(layers.GRU(2 * UNITS, unroll=True)(sequence))
    return _output(layers, summary, targets)


ARCHITECTURES = {"amo_hcr_dla": amo_hcr_dla, "dlm_cca": dlm_cca}
