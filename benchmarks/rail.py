"""Both rail forecasts on real records: every rival through `quayline run`, what the genetic search
adds over several seeds, and the batched population beside stock Keras.

    python benchmarks/rail.py path/to/rail [scores] [seeds] [speed] [--sites FOLDER]

The folder holds toronto_incidents.csv.gz and bologna_stops.csv.gz.
"""

import argparse
import re
import shutil
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from models.forecasting.problem import Problem
from models.forecasting.splits import Split, as_known
from models.rail.learning import on_scale, to_learn
from models.rail.network import NEURONS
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
from models.rail.problem import POPULATION
from quayline.lake import Lake
from quayline.rail import arrivals_of, incidents_of
from quayline.site import Site
from quayline.sql import query

QUAYLINE = Path(sysconfig.get_path("scripts")) / "quayline"
MANUAL = Path(__file__).parents[1] / "docs" / "rail.md"
SEEDS, GENERATION_STEPS = 5, 80

# Runs of two stops have no report between their ends, and are easier than the rest.
MIDWAY_OF_LONGER_RUNS = """
with midway as (
    select run_id, max(place) as place
    from fct_train_stops join fct_train_runs as runs using (run_id)
    where runs.stops >= 3 and actual_at is not null
        and scheduled_at - departs_at <= arrives_at - scheduled_at
    group by run_id
)
select method, count(*) as n, avg(abs(forecast - actual)) as mae
from fct_backtest_predictions join midway on entity_id = run_id || '|' || place
where model = 'rail' and target = 'minutes_late'
group by method order by mae
"""


@dataclass(frozen=True)
class Railway:
    file: str
    feed: str
    timezone: str
    problem_of: Callable[[Site], Problem]

    def site(self, data: Path, sites: Path) -> Site:
        """Return its site, read with the manual's own layouts and run once."""
        folder = sites / self.file.partition("_")[0]
        if not folder.exists():
            layouts = re.findall(r"```toml\n(\[\[feeds.*?)```", MANUAL.read_text(), re.DOTALL)
            text = "\n".join([f'[site]\ntimezone = "{self.timezone}"', *layouts])
            shutil.copy(data / self.file, Site.create(folder, text=text).inbox / self.feed)
            subprocess.run([QUAYLINE, "run", folder], check=True)
        return Site.open(folder)


RAILWAYS = {
    "toronto": Railway(
        "toronto_incidents.csv.gz", "train_incidents", "America/Toronto", incidents_of
    ),
    "bologna": Railway("bologna_stops.csv.gz", "train_stops", "Europe/Rome", arrivals_of),
}


def show(title: str, rows: pd.DataFrame) -> None:
    print(f"\n## {title}\n\n{rows.to_markdown(floatfmt='.3f')}", flush=True)


def scores(name: str, site: Site) -> None:
    rows = query(site, "from fct_model_scores where is_latest").to_pandas()
    rows["method"] += np.where(rows["is_served"], " (served)", "")
    wide = rows.pivot(index="metric", columns="method", values="value")
    show(f"{name}: every method", wide.assign(n=rows.groupby("metric")["n"].max()))
    if len(midway := query(site, MIDWAY_OF_LONGER_RUNS).to_pandas()):
        show(f"{name}: from midway, runs of three stops or more", midway.set_index("method"))


def encoded(site: Site, problem: Problem) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the rows that were known when the test period began, and those of that period."""
    (target,), rows = problem.targets, Lake(site).features(f"{problem.name}_features")
    labelled = rows.dropna(subset=target)
    starts = Split.of(labelled["made_at"]).test_starts
    early = as_known(labelled, starts, [target]).dropna(subset=target)
    early = early.sample(min(len(early), problem.most_rows), random_state=0)
    late = labelled[labelled["made_at"] >= starts]
    late = late[late["is_midway"]] if "is_midway" in late else late
    encoder = problem.fit_encoder(rows, [target])
    return tuple(
        encoder.encode(own.drop(columns=["known_at", target]), rows).join(own[["made_at", target]])
        for own in (early, late)
    )


def seeds(name: str, site: Site) -> None:
    problem = RAILWAYS[name].problem_of(site)
    (target,), (training, test) = problem.targets, encoded(site, problem)
    results = []
    for method in ("ga_mlp", "mlp"):
        for seed in range(SEEDS):
            start = time.perf_counter()
            fitted = problem.methods[method].fit(training, [target], seed)
            seconds = time.perf_counter() - start
            made = problem.blend({method: fitted.predict(test)}, method)[target]
            results.append((method, (made - test[target]).abs().mean(), seconds))
    table = pd.DataFrame(results, columns=["method", "mae", "seconds"]).groupby("method")
    show(f"{name}: {SEEDS} seeds", table.agg(["mean", "std"]))


def speed(site: Site) -> None:
    """Time GA-MLP on every incident, then one generation of it beside stock Keras."""
    from models.forecasting.keras_loop import keras

    problem, start = incidents_of(site), time.perf_counter()
    rows = pd.concat(encoded(site, problem))
    network = problem.methods["ga_mlp"].fit(rows, ["delay_minutes"], 0)
    print(f"\nGA-MLP on {len(rows):,} rows, with features: {time.perf_counter() - start:.1f} s")

    rng = np.random.default_rng(0)
    every = Examples(network.inputs(rows), *to_learn(rows, "delay_minutes"), on_scale(rows, 0))
    training, judged = every.sample(GENERATION_STEPS * BATCH, rng), every.sample(8_192, rng)
    genes = random_genes(POPULATION, NEURONS, every.inputs.shape[1], rng)

    def batched() -> np.ndarray:
        with threadpool_limits(1, "blas"):
            trained = Descent(genes, GENERATION_STEPS / 4).run(training, GENERATION_STEPS, rng)
            return errors(trained, judged)

    def build(**options: int) -> keras.Model:
        hidden = keras.layers.Dense(NEURONS, "sigmoid", use_bias=False)
        model = keras.Sequential(
            [keras.Input(every.inputs.shape[1:]), hidden, keras.layers.Dense(1)]
        )
        optimizer = keras.optimizers.AdamW(LEARNING_RATE, WEIGHT_DECAY)
        model.compile(optimizer, keras.losses.Huber(HUBER_DELTA), **options)
        return model

    def one_by_one(model_for: Callable[[], keras.Model]) -> np.ndarray:
        fitness = []
        for own in genes:
            model = model_for()
            model.set_weights([own[:, :-2].T, own[:, -2:-1], own[:, -1].mean(keepdims=True)])
            model.fit(
                training.inputs, training.outcomes, BATCH, 1, 0, sample_weight=training.weights
            )
            made = np.maximum(np.asarray(model(judged.inputs))[:, 0], judged.floors)
            fitness.append(np.average(np.abs(made - judged.outcomes), weights=judged.weights))
        return np.array(fitness)

    shared, tuned = build(), build(steps_per_execution=GENERATION_STEPS)
    rivals = {
        "batched population": (batched, 5),
        "stock Keras, a model for each member": (partial(one_by_one, build), 1),
        "Keras, one compiled model in turns": (partial(one_by_one, lambda: shared), 3),
        "the same, with steps_per_execution": (partial(one_by_one, lambda: tuned), 3),
    }
    results = {}
    for title, (generation, repeats) in rivals.items():
        times = []
        for _ in range(repeats):
            start, fitness = time.perf_counter(), generation()
            times.append(time.perf_counter() - start)
        results[title] = {"seconds": min(times), "mean fitness": fitness.mean()}
    table = pd.DataFrame(results).T
    show("One generation", table.assign(times_as_long=table["seconds"] / table["seconds"].iloc[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["scores", "seeds", "speed"])
    parser.add_argument("--sites", type=Path, help="keeps the sites here, to use them again")
    parser.add_argument("--only", choices=RAILWAYS)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in [given.only] if given.only else RAILWAYS:
            site = RAILWAYS[name].site(given.data, given.sites or Path(scratch))
            if "scores" in given.parts:
                scores(name, site)
            if "seeds" in given.parts:
                seeds(name, site)
            if "speed" in given.parts and name == "toronto":
                speed(site)


if __name__ == "__main__":
    main()
