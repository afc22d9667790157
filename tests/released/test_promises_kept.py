"""``promises.json`` still has all that a release promised. Never edit a recorded value."""

import ast
import json
from pathlib import Path

import pytest

RELEASED, TODAY = (
    json.loads(path.read_text(encoding="utf-8"))
    for path in (
        Path(__file__).with_name("promises-1.json"),
        Path(__file__).parents[1] / "promises.json",
    )
)
# No language stands for English, and docs/upgrading.md has the steps for cv and missing.
NEW_DEFAULTS = {("roc", "language"), ("sample_size", "language"), ("roc", "cv"), ("roc", "missing")}


def parameters(signature):
    """Those that may be given by position, in order; and each one's default."""
    function = ast.parse(f"def {signature}: pass").body[0]
    declared = function.args
    positional = [argument.arg for argument in declared.args]
    defaults = dict(zip(reversed(positional), reversed(declared.defaults), strict=False))
    defaults |= {a.arg: d for a, d in zip(declared.kwonlyargs, declared.kw_defaults, strict=True)}
    return positional, {
        name: default and ast.unparse(default)
        for name, default in (dict.fromkeys(positional) | defaults).items()
        if (function.name, name) not in NEW_DEFAULTS
    }


def lists(promises):
    for part, entries in promises.items():
        if isinstance(entries, dict):
            yield from ((f"{part}: {name}", declared) for name, declared in entries.items())
        else:
            yield part, entries


@pytest.mark.parametrize(("part", "entries"), list(lists(RELEASED)), ids=dict(lists(RELEASED)))
def test_nothing_was_removed_or_changed(part, entries):
    today = {entry.partition("(")[0]: entry for entry in dict(lists(TODAY))[part]}
    for entry in entries:
        name, called, _ = entry.partition("(")
        assert name in today
        if called:
            (old_order, old), (new_order, new) = parameters(entry), parameters(today[name])
            assert new_order[: len(old_order)] == old_order
            assert old.items() <= new.items()
            assert None not in [default for key, default in new.items() if key not in old]
