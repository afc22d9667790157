"""``make coverage``: how often 95% intervals hold the truth, and 5% tests reject it.

Fails if, by more than chance, a default test rejects in over 7% of studies or a default interval
covers in under 93%; or if the interval of a validated model misses its targets.
"""

import argparse
import sys

import numpy as np
from joblib import Parallel, delayed
from simulations import (
    auc_tests,
    diagnosis,
    imputation,
    intervals,
    learners,
    levels,
    prognosis,
    readers,
    risk_tests,
    subgroups,
    validated,
)

SIMULATIONS = (
    intervals,
    auc_tests,
    risk_tests,
    validated,
    imputation,
    learners,
    diagnosis,
    prognosis,
    readers,
    subgroups,
    levels,
)
PARTS = {name: part for module in SIMULATIONS for name, part in module.PARTS.items()}


def run(part, setting, studies, seed):
    random = np.random.default_rng([*(round(100 * number) for number in setting), *seed])
    results = [part.study(random, *setting) for _ in range(round(studies * part.share))]
    return {
        column: part.summary(np.array([result[column] for result in results], float))
        for column in results[0]
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"all, or some of: {', '.join(PARTS)}")
    parser.add_argument("--studies", type=int, default=2000, help="for each setting")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; -1 for one a core")
    parser.add_argument("--seed", type=int, nargs=1, default=[], help="to draw other studies")
    given = parser.parse_args()
    if unknown := [name for name in given.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}; choose from {', '.join(PARTS)}")
    missed = []
    for name in given.parts or PARTS:
        part = PARTS[name]
        rows = Parallel(given.jobs)(
            delayed(run)(part, setting, given.studies, given.seed) for setting in part.settings
        )
        print(f"\n{name}: {round(given.studies * part.share):,} studies a row\n")
        print(f"| {part.heading} | {' | '.join(rows[0])} |\n|---|{'--:|' * len(rows[0])}")
        for setting, row in zip(part.settings, rows, strict=True):
            cells = " | ".join(text for text, _ in row.values())
            print(f"| {', '.join(map(str, setting))} | {cells} |", flush=True)
            short = [column for column, (_, held) in row.items() if not held]
            missed += [
                f"{name} {setting}: {column}" for column in short if column not in part.named
            ]
    if missed:
        sys.exit("\nMissed:\n" + "\n".join(missed))


if __name__ == "__main__":
    main()
