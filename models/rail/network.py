"""GA-MLP, and the same perceptron without the genetic search, as methods in the race."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from models.forecasting.storage import STATE_FILE
from models.rail.evolution import evolve, refine
from models.rail.learning import on_scale, outcomes_in, to_learn, to_minutes, varying
from models.rail.population import BATCH, Examples, outputs, random_genes

NEURONS = 64
# The fittest few are refined and averaged, which makes one perceptron of their neurons together.
FINALISTS = 4
ROUNDS = 40
# The batches on which an individual trains before its fitness is taken.
MOST_BRIEF_STEPS = 80
WEIGHTS_FILE = "weights.npz"


@dataclass(frozen=True)
class Network:
    """``fitness`` has the lowest and the mean held-out error of each generation."""

    target: str
    columns: list[str]
    centre: np.ndarray
    scale: np.ndarray
    genes: np.ndarray
    fitness: dict[str, list[float]] = field(default_factory=dict)

    @classmethod
    def fit(
        cls,
        rows: pd.DataFrame,
        targets: Sequence[str],
        seed: int,
        *,
        population: int,
        generations: int,
        is_genetic: bool = True,
        least: float = -np.inf,
    ) -> Self:
        """Fit to encoded rows, of which one in eight only judges fitness and when to stop.

        Args:
            is_genetic: If not, the finalists start at random and may use the search's steps too.
            least: The fewest minutes that there can be.
        """
        (target,), columns, rng = targets, varying(rows), np.random.default_rng(seed)
        centre, scale = (
            rows[columns].mean().fillna(0),
            rows[columns].std().where(lambda sd: sd > 0, 1),
        )
        genes = random_genes(population, NEURONS, len(columns) + 1, rng)
        network = cls(target, columns, centre.to_numpy("float32"), scale.to_numpy("float32"), genes)
        examples = Examples(network.inputs(rows), *to_learn(rows, target), on_scale(rows, least))
        # Whole stretches are held out, since one run's rows give each other away.
        place = rows["made_at"].rank(method="first").to_numpy(int) - 1
        stretches = 8 * int(np.clip(outcomes_in(rows) // 100, 1, 10))
        is_held_out = place * stretches // len(rows) % 8 == 6
        training, held_out = examples[~is_held_out], examples[is_held_out]

        epoch = len(training) // BATCH
        brief = int(np.clip(epoch // 4, 5, MOST_BRIEF_STEPS))
        steps = int(np.clip(epoch // 2, 10, 400))
        rounds, fitness = ROUNDS, {}
        # Products this small gain little from a second thread, and wait long for a busy one.
        with threadpool_limits(1, "blas"):
            if is_genetic:
                evolved = evolve(
                    genes, training, held_out, generations=generations, steps=brief, rng=rng
                )
                genes, fitness = (
                    evolved.genes,
                    {"best_fitness": evolved.best, "mean_fitness": evolved.mean},
                )
            else:
                rounds += population * generations * brief // (FINALISTS * steps)
            genes = refine(
                genes[:FINALISTS], training, held_out, rounds=rounds, steps=steps, rng=rng
            )
        return replace(network, genes=genes, fitness=fitness)

    def inputs(self, rows: pd.DataFrame) -> np.ndarray:
        inputs = np.ones((len(rows), len(self.columns) + 1), "float32")
        standard = (rows[self.columns].to_numpy("float32") - self.centre) / self.scale
        inputs[:, :-1] = np.clip(np.nan_to_num(standard), -8, 8)
        return inputs

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        return to_minutes(rows, self.target, outputs(self.genes, self.inputs(rows)).mean(axis=0))

    def save(self, folder: Path) -> None:
        np.savez(folder / WEIGHTS_FILE, centre=self.centre, scale=self.scale, genes=self.genes)
        state = {"target": self.target, "columns": self.columns, "fitness": self.fitness}
        (folder / STATE_FILE).write_text(json.dumps(state))

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / WEIGHTS_FILE) as arrays:
            return cls(**json.loads((folder / STATE_FILE).read_text()), **arrays)
