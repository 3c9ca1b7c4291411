"""The paper's two classical rivals. Its third, DLM-CCA, is in ``architectures``."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from models.forecasting.storage import SavedAsJson
from models.handling.learning import Scaler, varying
from models.handling.recent import LAGS

# Both fits grow faster than the rows do, and the latest calls say the most.
MOST_ROWS = 8_000


def _latest(rows: pd.DataFrame, target: str) -> pd.DataFrame:
    return rows[(rows["rehearsal"] == "") & rows[target].notna()].tail(MOST_ROWS)


@dataclass(frozen=True)
class Arima(SavedAsJson):
    """ARIMA(2, 0, 1) on each terminal's series of log hours. It never sees the call itself.

    The fit is kept as its autoregressive expansion, so that a forecast needs only the last calls
    that had finished at berthing.
    """

    means: dict[str, dict[str, float]]
    weights: dict[str, list[float]]

    @classmethod
    def fit(cls, rows: pd.DataFrame, targets: Sequence[str], seed: int) -> Self:
        from statsmodels.tsa.arima.model import ARIMA
        from statsmodels.tsa.arima_process import arma2ar

        means, weights = {}, {}
        for target in targets:
            own = _latest(rows, target).sort_values("c_terminal", kind="stable")
            hours = np.log(own[target])
            means[target] = hours.groupby(own["c_terminal"]).mean().to_dict()
            series = (hours - own["c_terminal"].map(means[target])).to_numpy()
            with warnings.catch_warnings():
                # A series with no pattern gives a flat likelihood, and so a harmless warning.
                warnings.simplefilter("ignore")
                fit = ARIMA(series, order=(2, 0, 1), trend="n").fit()
            expansion = arma2ar(fit.polynomial_ar, fit.polynomial_ma, lags=LAGS + 1)
            weights[target] = (-expansion[1:]).tolist()
        return cls(means, weights)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        hours = {}
        for target, means in self.means.items():
            mean = rows["c_terminal"].map(means).fillna(np.mean(list(means.values())))
            lags = np.log(rows[[f"lag_{target}_{lag}" for lag in range(LAGS)]].astype(float))
            hours[target] = np.exp(mean + lags.sub(mean, axis=0).fillna(0) @ self.weights[target])
        return pd.DataFrame(hours)


@dataclass(frozen=True)
class GaussianSvm(SavedAsJson):
    """A support vector regression of log hours on the call's own figures.

    The kernel is the paper's "fine" one, whose scale is a quarter of the root of the inputs' count.
    """

    scaler: dict[str, Any]
    machines: dict[str, dict[str, Any]]

    @classmethod
    def fit(cls, rows: pd.DataFrame, targets: Sequence[str], seed: int) -> Self:
        from sklearn.svm import SVR

        own = ("x_line_", "x_size", "x_discharged", "x_length_m", "x_hatch_covers", "x_weekday")
        numbers = [n for n in varying(rows, "x_") if n.startswith(own) and "_over_" not in n]
        scaler = Scaler.fit(rows, numbers, varying(rows, "c_terminal"))
        machines = {}
        for target in targets:
            latest = _latest(rows, target)
            inputs = scaler.matrix(latest).astype(float)
            gamma = 16 / inputs.shape[1]
            machine = SVR(gamma=gamma, C=0.5, epsilon=0.05).fit(inputs, np.log(latest[target]))
            machines[target] = {
                "gamma": gamma,
                "vectors": machine.support_vectors_.tolist(),
                "weights": machine.dual_coef_[0].tolist(),
                "intercept": float(machine.intercept_[0]),
            }
        return cls(asdict(scaler), machines)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        inputs = Scaler(**self.scaler).matrix(rows).astype(float)
        hours = {}
        for target, machine in self.machines.items():
            total = np.full(len(rows), machine["intercept"])
            for vector, weight in zip(machine["vectors"], machine["weights"], strict=True):
                total += weight * np.exp(-machine["gamma"] * ((inputs - vector) ** 2).sum(axis=1))
            hours[target] = np.exp(total)
        return pd.DataFrame(hours, rows.index)
