"""``make bench``: every speed and memory figure, as a Markdown table. Name modules to run fewer."""

import importlib
import operator
import os
import sys

# CPU time counts every thread, and idle BLAS threads spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")

MODULES = (
    "resampling",
    "models",
    "learners",
    "reading",
    "screening",
    "survival",
    "cox",
    "refits",
    "slider",
    "starting",
    "exporting",
)
MEETS = {">=": operator.ge, "<=": operator.le, "<": operator.lt, ">": operator.gt}


def main(modules):
    missed = 0
    print("| work | beside | measured | target |\n|---|---|--:|---|")
    for module in modules:
        for work, peer, figure, target in importlib.import_module(module).measure():
            sign, _, bound = target.partition(" ")
            met = sign not in MEETS or MEETS[sign](figure, float(bound))
            missed += not met
            shown = f"{figure:.0f}" if figure >= 100 else f"{figure:.3g}"
            print(
                f"| {work} | {peer} | {shown} | {target}{'' if met else ' (missed)'} |", flush=True
            )
    return missed


if __name__ == "__main__":
    sys.exit(1 if main(sys.argv[1:] or MODULES) else 0)
