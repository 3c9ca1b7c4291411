"""Crane samples for tests."""

import io

import numpy as np
import pandas as pd

# The UCI Container Crane Controller table (Ferreira, Martiniano and Sassi), in its own notation.
UCI = "Speed;Angle;Power\n" + "\n".join(
    """1;-5;0,3 2;5;0,3 3;-2;0,5 1;2;0,5 2;0;0,7 6;-5;0,5 7;5;0,5 6;-2;0,3 7;2;0,3 6;0;0,7
    8;-5;0,5 9;5;0,5 10;-2;0,3 8;2;0,3 9;0;0,5""".split()  # noqa: SIM905
)


def uci_samples():
    return pd.read_csv(io.StringIO(UCI), sep=";", decimal=",").rename(columns=str.lower)


def true_power(speed, angle):
    return 50 + 20 * speed + 25 * np.tanh(angle / 3)


def logged_samples(count, seed=0):
    random = np.random.default_rng(seed)
    speed, angle = random.uniform(0, 4, count), random.uniform(-5, 5, count)
    power = random.normal(true_power(speed, angle), 2)
    return pd.DataFrame({"speed": speed, "angle": angle, "power": power})
