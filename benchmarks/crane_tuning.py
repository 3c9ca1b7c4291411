"""Tune the two anti-sway feedback controllers again, and print the fuzzy one's rules.

python -m benchmarks.crane_tuning [--write]
"""

import argparse
import json

import numpy as np

from models.crane.antisway import tuning
from models.crane.antisway.feedback import rule_bases
from models.crane.antisway.trials import TUNED, tuned


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped tuning")
    arguments = parser.parse_args()
    moves = tuning.tuning_moves()
    found = {name: tuning.tune(name, moves, report=print) for name in tuning.DESIGNS}
    for name, parameters in found.items():
        gap = np.abs(parameters - tuned(name)).max()
        print(f"{name}: the largest difference from {TUNED.name} is {gap:.4f}.")
    for rules in rule_bases(found["fuzzy"]):
        print("", *rules.in_words(), sep="\n")
    if arguments.write:
        TUNED.write_text(json.dumps(found, indent=1, default=np.ndarray.tolist) + "\n")


if __name__ == "__main__":
    main()
