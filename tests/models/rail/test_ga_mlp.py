import numpy as np
import pytest

from models.rail.evolution import evolve, offspring, refine
from models.rail.population import (
    HUBER_DELTA,
    Descent,
    Examples,
    errors,
    gradient,
    outputs,
    random_genes,
)


def rng(seed=0):
    return np.random.default_rng(seed)


def examples(count, seed=0, noise=0.1):
    random = rng(seed)
    inputs = np.c_[random.normal(size=(count, 3)), np.ones(count)].astype("float32")
    outcomes = np.abs(inputs[:, 0]) - inputs[:, 1] + random.normal(0, noise, count)
    weights = random.uniform(0.5, 2, count)
    return Examples(inputs, outcomes, weights, np.full(count, -np.inf))


def test_the_network_is_a_log_sigmoid_layer_and_a_linear_output():
    genes, inputs = random_genes(3, 5, 4, rng()), examples(2_000).inputs
    for own, made in zip(genes, outputs(genes, inputs), strict=True):
        hidden = 1 / (1 + np.exp(-inputs @ own[:, :-2].T))
        assert made == pytest.approx(hidden @ own[:, -2] + own[:, -1].mean(), abs=1e-5)


def test_the_gradient_is_the_slope_of_the_loss():
    genes, batch = random_genes(2, 3, 4, rng()).astype(float), examples(50)

    def loss(genes):
        missed = np.abs(outputs(genes, batch.inputs) - batch.outcomes)
        inner = np.minimum(missed, HUBER_DELTA)
        return (inner * (missed - inner / 2) @ batch.weights).sum() / len(batch) / HUBER_DELTA

    nudges = 1e-6 * np.eye(genes.size).reshape(-1, *genes.shape)
    slopes = [(loss(genes + nudge) - loss(genes - nudge)) / 2e-6 for nudge in nudges]
    assert gradient(genes, batch).ravel() == pytest.approx(slopes, abs=1e-6)


def test_members_learn_together_just_as_they_would_alone():
    genes, rows = random_genes(4, 6, 4, rng()), examples(300)
    together = Descent(genes, 5).run(rows, 20, rng(1))
    alone = [Descent(own[None], 5).run(rows, 20, rng(1))[0] for own in genes]
    assert together == pytest.approx(np.array(alone), abs=1e-4)


def test_children_take_neurons_from_fitter_parents_and_mutate():
    ranked = np.arange(10, dtype="float32")[:, None, None] * np.ones((10, 20, 30), "float32")
    children = offspring(ranked, 200, rng())
    sources = np.median(children, axis=2)
    assert sources.mean() < 3
    assert {len(set(own)) for own in sources} == {1, 2}
    assert 0.01 < (children != sources[..., None]).mean() < 0.03


def test_the_best_is_never_lost_and_refining_improves_on_it():
    training, held_out = examples(1_000), examples(300, seed=1)
    start = random_genes(8, 12, 4, rng())
    evolved = evolve(start, training, held_out, generations=10, steps=10, rng=rng())
    assert len(evolved.best) == 10
    assert (np.diff(evolved.best) <= 1e-6).all() and evolved.best[-1] < 0.7 * evolved.best[0]
    refined = refine(evolved.genes[:2], training, held_out, rounds=30, steps=40, rng=rng())
    assert errors(refined, held_out).max() < 0.15


def test_early_stopping_returns_the_weights_from_before_the_error_rose():
    training = examples(200)
    contrary = Examples(training.inputs, -training.outcomes, training.weights, training.floors)
    start = random_genes(2, 6, 4, rng())
    kept = refine(start, training, contrary, rounds=10**9, steps=30, rng=rng())
    assert (kept == start).all()
