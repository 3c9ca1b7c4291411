"""The paper's two stages: a genetic search for starting weights, then back-propagation."""

from dataclasses import dataclass

import numpy as np

from models.rail.population import Descent, Examples, errors

ELITES = 2
TOURNAMENT = 3
CROSSOVER_CHANCE = 0.7
MUTATED_SHARE = 0.02
MUTATION_SD = 0.2
# Fitness is taken on a sample: ranking a population needs fewer rows than finishing a fit.
FITNESS_ROWS = 8_192
PATIENCE = 6


@dataclass(frozen=True)
class Evolved:
    """The last generation, fittest first, and every generation's lowest and mean error."""

    genes: np.ndarray
    best: list[float]
    mean: list[float]


def evolve(
    genes: np.ndarray,
    training: Examples,
    held_out: Examples,
    *,
    generations: int,
    steps: int,
    rng: np.random.Generator,
) -> Evolved:
    """Breed a population. Each individual trains for ``steps`` before its fitness is taken."""
    judged = held_out.sample(FITNESS_ROWS, rng)
    best, mean = [], []
    elites = genes[:0]
    for _ in range(generations):
        trained = Descent(genes, averaged_steps=steps / 4).run(training, steps, rng)
        # The last elites compete as they were too, so the best is never lost to more training.
        rivals = np.concatenate([trained, elites])
        fitness = errors(rivals, judged)
        order = np.argsort(fitness, kind="stable")[: len(genes)]
        ranked = rivals[order]
        best.append(float(fitness[order[0]]))
        mean.append(float(fitness[order].mean()))
        elites = ranked[:ELITES]
        genes = np.concatenate([elites, offspring(ranked, len(genes) - ELITES, rng)])
    return Evolved(ranked, best, mean)


def offspring(ranked: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return children of parents chosen by tournament from a population that is fittest first."""
    mothers, fathers = ranked[rng.integers(len(ranked), size=(2, count, TOURNAMENT)).min(axis=2)]
    # A neuron's weights only make sense together, so it passes on whole.
    is_crossed = rng.random((count, 1, 1)) < CROSSOVER_CHANCE
    from_father = is_crossed & (rng.random((count, ranked.shape[1], 1)) < 0.5)
    children = np.where(from_father, fathers, mothers)
    is_mutated = rng.random(children.shape) < MUTATED_SHARE
    children[is_mutated] += rng.normal(0, MUTATION_SD, is_mutated.sum())
    return children


def refine(
    genes: np.ndarray,
    training: Examples,
    held_out: Examples,
    *,
    rounds: int,
    steps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Train until no member's held-out error falls, and return each as it was at its lowest."""
    descent = Descent(genes, averaged_steps=steps)
    kept, lowest, waited = genes.copy(), errors(genes, held_out), 0
    for _ in range(rounds):
        trained = descent.run(training, steps, rng)
        reached = errors(trained, held_out)
        is_better = reached < lowest
        kept[is_better], lowest[is_better] = trained[is_better], reached[is_better]
        waited = 0 if is_better.any() else waited + 1
        if waited == PATIENCE:
            break
    return kept
