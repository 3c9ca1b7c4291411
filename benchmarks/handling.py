"""Training AMO-HCR-DLA beside stock Keras.

The line for the paper's 100 seeds appears only on a GPU. To take it alone, on any device:

    KERAS_BACKEND=jax python -m benchmarks.handling

That needs the `quayline.demo` simulator, pandas, holidays, Keras and its backend.
"""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Self

import pandas as pd

from benchmarks.measure import Line, Timing, timed
from models.forecasting.keras_loop import EPOCHS, batch_size, keras, stock_model
from models.forecasting.splits import Split, as_known
from models.handling.learning import log_ratios
from models.handling.network import Network
from models.handling.problem import INPUTS, handling_problem
from quayline.demo.quay import FIRST_DAY, simulate_calls

TARGETS = ["berth_hours"]
SEEDS, PAPERS_SEEDS, STOCK_SEEDS_TIMED = 3, 100, 3


def _calls(scale: int) -> tuple[pd.DataFrame, str]:
    if scale == 1 and (data := os.environ.get("QUAYLINE_BENCH_DATA")):
        calls = pd.read_csv(Path(data) / "calls" / "busan_calls.csv")
        times = calls.filter(regex="_at$").apply(pd.to_datetime)
        local = {name: own.dt.tz_localize("Asia/Seoul") for name, own in times.items()}
        return calls.assign(**local), "real"
    ports = []
    for seed in range(scale):
        calls = simulate_calls(FIRST_DAY + timedelta(days=5 * 365), seed).query("not is_cancelled")
        ports.append(calls.assign(terminal=f"T{seed}", call_id=calls["call_id"] + f"-{seed}"))
    return pd.concat(ports, ignore_index=True), "simulated"


@dataclass(frozen=True)
class Task:
    """The encoded calls of a race's first fit, and those of its validation period."""

    training: pd.DataFrame
    validation: pd.DataFrame
    size: str

    @classmethod
    def of(cls, scale: int) -> Self:
        calls, origin = _calls(scale)
        rows = calls.reindex(columns=list(INPUTS)).assign(
            entity_id=calls["call_id"],
            made_at=calls["berthed_at"],
            known_at=calls["unberthed_at"],
            berth_hours=(calls["unberthed_at"] - calls["berthed_at"]) / pd.Timedelta(hours=1),
        )
        rows["planned_unberthing_at"] = rows["known_at"]
        split = Split.of(rows["made_at"])
        rows = rows[rows["made_at"] < split.test_starts]
        known = as_known(rows, split.validation_starts, TARGETS)
        encoded = handling_problem().fit_encoder(known, TARGETS).encode(rows, rows)
        encoded = encoded.join(rows[TARGETS])
        training = encoded[rows["known_at"] <= split.validation_starts]
        validation = encoded[rows["made_at"] >= split.validation_starts]
        return cls(training, validation, f"{len(training):,} {origin} calls")

    def ours(self, seeds: int) -> tuple[Timing, Network]:
        fit, fitted = handling_problem(seeds=seeds).methods["amo_hcr_dla"].fit, []
        return timed(lambda: fitted.append(fit(self.training, TARGETS, 0))), fitted[0]

    def stock(self, like: Network) -> keras.Model:
        model = stock_model(like.forward, like.inputs(self.training.head(1)))
        model.compile("adam", "mae")
        return model

    def teach(self, model: keras.Model, like: Network, **options: int) -> Timing:
        inputs, (ratios, weights) = like.inputs(self.training), log_ratios(self.training, TARGETS)
        options |= {"sample_weight": weights[:, 0], "verbose": 0}
        return timed(lambda: model.fit(inputs, ratios, **options))

    def error(self, like: Network, weights: list) -> float:
        made = replace(like, members=[weights]).predict(self.validation)
        return (made - self.validation[TARGETS]).abs().mean().item()


def to_the_same_error(task: Task) -> Line:
    """Stock Keras is stopped once one seed has taken as long as all of ours."""
    ours, network = task.ours(SEEDS)
    aim = sum(task.error(network, member) for member in network.members) / SEEDS
    keras.utils.set_random_seed(0)
    model, seconds, errors = task.stock(network), 0.0, []
    while not errors or (errors[-1] > aim and seconds < ours.seconds):
        epoch = task.teach(model, network)
        seconds += epoch.seconds
        errors.append(task.error(network, model.get_weights()))
    ending = "" if errors[-1] <= aim else ", and stopped short, so it needs longer still"
    return Line(
        f"AMO-HCR-DLA, {SEEDS} seeds, each to a validation error of {aim:.2f} h",
        task.size,
        ours,
        f"stock Keras `fit`, one seed times {SEEDS}: {min(errors):.2f} h "
        f"in {len(errors)} epochs{ending}",
        replace(epoch, seconds=seconds).scaled(SEEDS),
        reach=2,
    )


def _gpu() -> str | None:
    if not any(device.startswith("gpu") for device in keras.distribution.list_devices()):
        return None
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    return subprocess.check_output(query, text=True).splitlines()[0]


def the_papers_seeds(task: Task) -> Line:
    """Stock Keras is given our batches and epochs, so that both do the same work."""
    ours, network = task.ours(PAPERS_SEEDS)
    options = {"batch_size": batch_size(len(task.training)), "epochs": EPOCHS}
    turns = [task.teach(task.stock(network), network, **options) for _ in range(STOCK_SEEDS_TIMED)]
    return Line(
        f"AMO-HCR-DLA, {PAPERS_SEEDS} seeds, {keras.backend.backend()} on {_gpu() or 'the CPU'}",
        task.size,
        ours,
        f"stock Keras, seed after seed: the quickest of {STOCK_SEEDS_TIMED} times {PAPERS_SEEDS}",
        min(turns, key=lambda turn: turn.seconds).scaled(PAPERS_SEEDS),
        reach=30 if _gpu() else None,
    )


def lines(scale: int, folder: Path) -> Iterator[Line]:
    task = Task.of(scale)
    yield the_papers_seeds(task) if _gpu() else to_the_same_error(task)


if __name__ == "__main__":
    line = the_papers_seeds(Task.of(1))
    assert line.theirs
    print(f"{line.work}, {line.size}: {line.ours.seconds:.1f} s")
    print(f"{line.peer}: {line.theirs.seconds:.1f} s")
