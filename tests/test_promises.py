"""What programs and cells may rely on in every later release, held to ``promises.json``.

Run this file to add to that one when the product grows; never remove or rename what it lists.
"""

import dataclasses
import inspect
import json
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


def parameters(function):
    own = inspect.signature(function)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in own.parameters.values()]
    return str(own.replace(parameters=bare, return_annotation=own.empty))


def members(kind):
    public = {name: getattr(kind, name) for name in vars(kind) if not name.startswith("_")}
    return [name + (parameters(m) if inspect.isfunction(m) else "") for name, m in public.items()]


def public_fields(result):
    return [field.name for field in dataclasses.fields(result) if not field.name.startswith("_")]


def class_name(result):
    """That of the base class, which is what a subclass with more fields must remain."""
    return type(result).__mro__[-2].__name__


def worded(prefix):
    return sorted(key.removeprefix(prefix) for key in catalogue("en") if key.startswith(prefix))


def surface():
    found, keys = analysis("models"), {}
    for study in (analysis(kind)._study for kind in BUILDERS):
        for kind in (*tables.table_places(study), "curve"):
            keys[kind] = sorted({*keys.get(kind, ()), *tables.numbers(study, kind)})
    model, risk = found._study.names[1:]
    results = [found.auc(risk), found.at(name=risk), found.compare(model, risk), found.notes[0]]
    results += [found.calibration(risk), found.reclassification(model, risk)]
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
        "error codes": worded("error."),
        "AUC interval methods": worded("method."),
    }


def test_the_public_surface_is_as_promised():
    assert surface() == json.loads((ROOT / "tests/promises.json").read_text(encoding="utf-8"))


def test_the_manual_lists_every_code_key_and_method():
    manual = " ".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    promised = surface()
    keys = {key for listed in promised["table keys"].values() for key in listed}
    names = [key for key in keys if not key.endswith(("_low", "_high"))]
    for part in (
        "note codes",
        "AUC interval methods",
        "view fields",
        "figure options",
        "plot kinds",
    ):
        names += promised[part]
    assert [name for name in names if f"`{name}`" not in manual] == []


if __name__ == "__main__":
    text = json.dumps(surface(), indent=2, ensure_ascii=False)
    (ROOT / "tests/promises.json").write_text(text + "\n", encoding="utf-8")
