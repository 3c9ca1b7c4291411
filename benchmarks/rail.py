"""GA-MLP on a log of incidents, and its batched population beside stock Keras."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.measure import Line, timed
from models.forecasting.keras_loop import keras
from models.rail.evolution import FITNESS_ROWS
from models.rail.learning import on_scale, to_learn
from models.rail.network import MOST_BRIEF_STEPS, NEURONS
from models.rail.population import (
    BATCH,
    HUBER_DELTA,
    LEARNING_RATE,
    WEIGHT_DECAY,
    Descent,
    Examples,
    errors,
    random_genes,
)
from models.rail.problem import INCIDENT_INPUTS, MOST_ROWS, POPULATION, incident_problem

TARGET = "delay_minutes"
USUAL_INCIDENTS = 100_000
TORONTO = {
    "Vehicle": "train_id",
    "Code": "delay_code",
    "Station": "station",
    "Line": "region",
    "Min Delay": TARGET,
}


def _generated(count: int) -> pd.DataFrame:
    """A code sets the chance of a delay and its size, and a station changes the size."""
    random = np.random.default_rng(0)
    code, station = random.zipf(1.3, count) % 200, random.integers(80, size=count)
    is_delaying = random.random(count) < random.beta(1, 2, 200)[code]
    size = random.normal(1.5, 0.5, 200)[code] + random.normal(0, 0.3, 80)[station]
    names = {"train_id": random.integers(500, size=count), "delay_code": code, "station": station}
    minutes = np.sort(random.integers(5 * 365 * 1_440, size=count))
    return pd.DataFrame(names | {"region": station // 20}).assign(
        occurred_at=pd.to_datetime(minutes, unit="m", utc=True),
        delay_minutes=is_delaying * random.lognormal(size, 0.6).round(),
    )


def _incidents(scale: int) -> tuple[pd.DataFrame, str]:
    if scale == 1 and (data := os.environ.get("QUAYLINE_BENCH_DATA")):
        log = pd.read_csv(Path(data) / "rail" / "toronto_incidents.csv.gz").rename(columns=TORONTO)
        log["occurred_at"] = pd.to_datetime(log["Date"] + " " + log["Time"], utc=True)
        origin = "real"
    else:
        log, origin = _generated(scale * USUAL_INCIDENTS), "generated"
    rows = log.reindex(columns=list(INCIDENT_INPUTS))
    rows = rows.astype({name: "str" for name, kind in INCIDENT_INPUTS.items() if kind == "text"})
    known_at = log["occurred_at"] + pd.to_timedelta(log[TARGET], unit="m")
    return rows.assign(made_at=log["occurred_at"], known_at=known_at).join(log[TARGET]), origin


def _batched(genes: np.ndarray, training: Examples, judged: Examples) -> np.ndarray:
    with threadpool_limits(1, "blas"):
        descent = Descent(genes, MOST_BRIEF_STEPS / 4)
        return errors(descent.run(training, MOST_BRIEF_STEPS, np.random.default_rng(0)), judged)


def _stock_model(inputs: int) -> keras.Model:
    hidden = keras.layers.Dense(NEURONS, "sigmoid", use_bias=False)
    model = keras.Sequential([keras.Input((inputs,)), hidden, keras.layers.Dense(1)])
    optimizer = keras.optimizers.AdamW(LEARNING_RATE, WEIGHT_DECAY)
    model.compile(optimizer, keras.losses.Huber(HUBER_DELTA))
    return model


def _one_by_one(
    genes: np.ndarray, training: Examples, judged: Examples, shared: keras.Model | None = None
) -> None:
    for own in genes:
        model = shared or _stock_model(training.inputs.shape[1])
        model.set_weights([own[:, :-2].T, own[:, -2:-1], own[:, -1].mean(keepdims=True)])
        model.fit(training.inputs, training.outcomes, BATCH, 1, 0, sample_weight=training.weights)
        model(judged.inputs)


def lines(scale: int, folder: Path) -> Iterator[Line]:
    (log, origin), problem, made = _incidents(scale), incident_problem(), {}

    def train() -> None:
        sample = log.sample(min(len(log), MOST_ROWS), random_state=0).sort_index()
        encoded = problem.fit_encoder(log, [TARGET]).encode(sample, log)
        made["rows"] = encoded.join(sample[["made_at", TARGET]])
        made["network"] = problem.methods["ga_mlp"].fit(made["rows"], [TARGET], 0)

    size = f"{len(log):,} {origin} incidents"
    yield Line("GA-MLP: features, search and refining", size, timed(train), budget_seconds=60)
    # A generation takes the same batches however long the log is.
    if scale > 1:
        return

    rows, random = made["rows"], np.random.default_rng(0)
    every = Examples(made["network"].inputs(rows), *to_learn(rows, TARGET), on_scale(rows, 0))
    genes = random_genes(POPULATION, NEURONS, every.inputs.shape[1], random)
    given = genes, *(every.sample(n, random) for n in (MOST_BRIEF_STEPS * BATCH, FITNESS_ROWS))
    generation = partial(
        Line,
        f"GA-MLP: a generation of {POPULATION}",
        f"{MOST_BRIEF_STEPS * BATCH:,} {origin} incidents",
        timed(partial(_batched, *given), repeat=5),
    )
    yield generation("stock Keras, one by one", timed(partial(_one_by_one, *given)), reach=10)
    shared = _stock_model(every.inputs.shape[1])
    in_turns = timed(partial(_one_by_one, *given, shared), repeat=2)
    yield generation("the same, taking turns in one compiled model", in_turns)
