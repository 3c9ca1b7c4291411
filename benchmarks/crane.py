"""The crane's figures: the speed of inference, the anti-sway trials, and their tuning.

python benchmarks/crane.py speed SAMPLES_FILE
python benchmarks/crane.py trials
python benchmarks/crane.py tune [--write]
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from models.crane import reference
from models.crane.antisway import tuning
from models.crane.antisway.feedback import rule_bases
from models.crane.antisway.simulation import Rig
from models.crane.antisway.trials import TUNED, run_trials, trial_moves, tuned
from models.crane.evaluation import fit_and_score
from quayline.feeds.declared.crane import CRANE_SAMPLES
from quayline.feeds.table import read_table
from quayline.settings import Layout
from quayline.settings.crane import CraneSettings


def best_seconds(action: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    return min(times)


def speed(arguments: argparse.Namespace) -> None:
    fit = fit_and_score(read_table(arguments.samples, CRANE_SAMPLES, Layout()).accepted)
    print(fit.scores.pivot(index="metric", columns="method", values="value").to_string())
    rules = fit.controller.rules
    ranges = np.transpose([(own.low, own.high) for own in rules.variables[:2]])
    points = np.random.default_rng(0).uniform(*ranges, (100_000, 2))
    few, system = points[:200], reference.control_system(rules)

    gap = np.abs(reference.compute(system, rules, few) - rules(*few.T)).max()
    theirs = best_seconds(lambda: reference.compute(system, rules, few)) / len(few)
    in_bulk = best_seconds(lambda: reference.compute(system, rules, [points[:2000].T])) / 2000
    ours = best_seconds(lambda: rules(*points.T)) / len(points)
    print(f"\nLargest difference from scikit-fuzzy on {len(few)} points: {gap:.1e}")
    for name, seconds in (("compute()", theirs), ("compute() on arrays", in_bulk), ("ours", ours)):
        print(f"{name:<20}{seconds * 1e6:10,.2f} us a point{seconds / ours:10,.0f}x")


def trials(arguments: argparse.Namespace) -> None:
    given = CraneSettings()
    moves = trial_moves(
        given.trial_moves_m,
        given.trial_ropes_m,
        given.trial_rope_errors,
        given.trial_swing_deg,
        given.trial_gust_m_s,
    )
    rows = run_trials(moves, Rig(), given.trial_seconds)
    rows["to_optimal"] = rows["settle_seconds"] / rows["optimal_seconds"]
    summary = rows.groupby(["scenario", "controller"]).agg(
        settled=("settle_seconds", "count"),
        mean_seconds=("settle_seconds", "mean"),
        mean_to_optimal=("to_optimal", "mean"),
        worst_to_optimal=("to_optimal", "max"),
        within_20_percent=("to_optimal", lambda own: (own <= 1.2).sum()),
        worst_residual_m=("residual_sway_m", "max"),
        worst_peak_m=("peak_sway_m", "max"),
    )
    calm = rows[rows["scenario"] == "calm"].pivot(
        index=["move_m", "rope_m", "rope_error", "optimal_seconds"],
        columns="controller",
        values="settle_seconds",
    )
    print("Simulated.", summary.round(3).to_string(), calm.to_string(), sep="\n\n")
    for rival in ("zvd", "lqr"):
        sooner = (calm["fuzzy"] < calm[rival]).sum()
        print(f"fuzzy is sooner than {rival} in {sooner} of the {calm[rival].count()} it settles.")
    for rules in rule_bases(tuned("fuzzy")):
        print("", *rules.in_words(), sep="\n")


def tune(arguments: argparse.Namespace) -> None:
    moves = tuning.tuning_moves()
    found = {name: tuning.tune(name, moves, report=print).tolist() for name in tuning.DESIGNS}
    if arguments.write:
        TUNED.write_text(json.dumps(found, indent=1) + "\n")
    for name, parameters in found.items():
        gap = np.abs(parameters - tuned(name)).max()
        print(f"{name}: the largest difference from {TUNED.name} is {gap:.4f}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    made = {action: commands.add_parser(action.__name__) for action in (speed, trials, tune)}
    for action, command in made.items():
        command.set_defaults(action=action)
    made[speed].add_argument("samples", type=Path)
    made[tune].add_argument("--write", action="store_true", help="replace the shipped tuning")
    chosen = parser.parse_args()
    chosen.action(chosen)
