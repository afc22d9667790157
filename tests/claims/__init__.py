"""Evidence for what a lesson says beyond the output of the cell above it.

Each function is named for a lesson and for the id of a text cell. It runs in the lesson's kernel
when that cell is reached, does what the text tells the learner to do, asserts what the text says
in words, and gives the numbers that the learner would see. ``n`` has the notebook's variables,
and ``n.word`` puts a column or a label into the notebook's language.
"""

import importlib
import json
import pkgutil
from types import SimpleNamespace

import numpy as np

from clinroc_jupyter import datasets

CLAIMS = {
    name: claim
    for module in pkgutil.iter_modules(__path__)
    for name, claim in vars(importlib.import_module(f"claims.{module.name}")).items()
}


def report(name, language, variables):
    words = datasets._TRANSLATIONS[language]
    notebook = SimpleNamespace(**variables, language=language, word=lambda w: words.get(w, w))
    values = [np.array(v, float) for v in CLAIMS[name](notebook)]
    print(json.dumps(np.hstack([[], *values]).tolist()))  # a claim may only assert
