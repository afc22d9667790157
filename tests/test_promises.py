"""What programs and cells may rely on in every later release, held to ``promises.json``.

That holds what the manual shows, and no more. Run this file to rewrite it when the product grows.
"""

import dataclasses
import inspect
import json
import re
from pathlib import Path

from studies import BUILDERS, analysis

import clinroc_jupyter as product
from clinroc_jupyter._cell.options import OPTIONS
from clinroc_jupyter._magic.planning import READERS
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._text.words import catalogue
from clinroc_jupyter._topics import contents as tables
from clinroc_jupyter._view.view import FIELDS

ROOT = Path(__file__).parents[1]
MANUAL = " ".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
SHOWN = set(re.findall(r"[\w-]+", " ".join(re.findall(r"```.*?```|`[^`\n]+`", MANUAL, re.S))))


def parameters(function):
    declared = inspect.signature(function)
    bare = [
        parameter.replace(annotation=parameter.empty) for parameter in declared.parameters.values()
    ]
    return str(declared.replace(parameters=bare, return_annotation=declared.empty))


def members(kind):
    public = {name: getattr(kind, name) for name in vars(kind) if not name.startswith("_")}
    return [name + (parameters(m) if inspect.isfunction(m) else "") for name, m in public.items()]


def public_fields(result):
    return [field.name for field in dataclasses.fields(result) if field.name in SHOWN]


def class_name(result):
    """That of the base class, which is what a subclass with more fields must remain."""
    return type(result).__mro__[-2].__name__


def worded(prefix):
    return sorted(key.removeprefix(prefix) for key in catalogue("en") if key.startswith(prefix))


def surface():
    study, keys = analysis("models"), {}
    for built in (analysis(kind)._study for kind in BUILDERS):
        for kind in (*tables.table_kinds(built), "curve"):
            keys[kind] = sorted({*keys.get(kind, ()), *tables.numbers(built, kind)})
    model, risk = study._study.names[1:]
    results = [study.auc(risk), study.at(name=risk), study.compare(model, risk), study.notes[0]]
    results += [study.calibration(risk), study.reclassification(model, risk)]
    results.append(plan := product.sample_size(auc=0.7, power=0.8))
    keys["sample size"] = list(plan.table())
    functions = [product.roc, product.read_table, product.sample_size, product.Model]
    functions += [product.Data, product.Combination, product.Readers]
    functions += [getattr(product.datasets, name) for name in product.datasets.__all__]
    return {
        "names": product.__all__,
        "functions": [function.__name__ + parameters(function) for function in functions],
        "Analysis": members(product.Analysis),
        "Panel": members(product.Panel),
        "results": {class_name(result): public_fields(result) for result in results},
        "SampleSize": members(type(plan)),
        "sample size options": list(READERS),
        "cell options": list(OPTIONS),
        "view fields": list(FIELDS),
        "figure options": [field.name for field in dataclasses.fields(Style)],
        "plot kinds": sorted(tables.PLOT_KINDS),
        "table keys": keys,
        "note codes": worded("note."),
        "AUC interval methods": worded("method."),
    }


def test_the_public_surface_is_as_promised():
    assert surface() == json.loads((ROOT / "tests/promises.json").read_text(encoding="utf-8"))


def promised_names(entries):
    for entry in entries.values() if isinstance(entries, dict) else entries:
        yield from [entry] if isinstance(entry, str) else promised_names(entry)


def test_the_manual_shows_all_that_is_promised():
    names = {entry.partition("(")[0] for entry in promised_names(surface())}
    assert {name for name in names - SHOWN if not name.endswith(("_low", "_high"))} == set()


if __name__ == "__main__":
    text = json.dumps(surface(), indent=2, ensure_ascii=False)
    (ROOT / "tests/promises.json").write_text(text + "\n", encoding="utf-8")
