"""Papers as text, and seeded studies and panel states to write them from."""

import re
from functools import cache

import numpy as np
from studies import BUILDERS, analysis
from studies.diagnosis import ALBUMIN, patients
from studies.prognosis import PREDICTORS, followed

from clinroc_jupyter import Combination, Model, roc
from clinroc_jupyter._export.paper import Paper
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.document import (
    CITATION,
    CITATION_MARK,
    Code,
    Heading,
    PageBreak,
    Paragraph,
    Picture,
)
from clinroc_jupyter._view.changes import changed, first_view

STUDIES = [*BUILDERS, *(f"random {seed}" for seed in range(12))]
_VERSION = re.compile(r"(?<=[A-Za-z] )\d+\.\d+\.\d+[a-z0-9]*")


def paper(found, view=None, main=None):
    return Paper(found._study, view or first_view(found._study), found._recipe, Style(), main)


def sentences(text):
    return [part for part in re.split(r"(?<=[.\]]) (?=[A-Z\[“])|(?<=。)", text) if part]


def prose(blocks):
    """The sentences, without their citations."""
    texts = (b.text for b in blocks if isinstance(b, Paragraph) and b.style == "text")
    return [part for text in texts for part in sentences(re.sub(f" ?{CITATION.pattern}", "", text))]


def section(blocks, title):
    start = blocks.index(Heading(title)) + 1
    ends = (n for n, block in enumerate(blocks) if n >= start and isinstance(block, Heading))
    return prose(blocks[start : next(ends, None)])


def lines(block):
    match block:
        case Heading():
            return [f"\n# {block.text}"]
        case PageBreak():
            return []
        case Paragraph(style="reference"):
            return [block.text[:40]]
        case Paragraph():
            # A sentence a line, so that a difference is easy to see.
            return [block.lead, *sentences(block.text)]
        case Code():
            return [block.text]
        case Picture():
            return [block.caption]
    rows = (
        " | ".join(f"  {cell}" if cell.indent else str(cell) for cell in row)
        for row in (block.header, *block.rows)
    )
    spans = [f"{span.columns} {span.text}" for span in block.spans]
    return [f"\n{block.caption}", *spans, *rows, *block.footnotes]


def printed(blocks):
    text = "\n".join(line for block in blocks for line in lines(block) if line)
    return _VERSION.sub("x.y.z", text).replace(CITATION_MARK, "") + "\n"


def written_on(chart):
    """Every text in a plot."""
    texts = [chart.title, chart.legend_title, chart.x.label, chart.y.label]
    texts += [text for axis in (chart.x, chart.y) for _, text in axis.ticks or ()]
    texts += [getattr(mark, "label", "") for mark in chart.marks]
    return texts + [text for mark in chart.marks for text in getattr(mark, "texts", ())]


def _some(random, items, most):
    return [items[n] for n in random.permutation(len(items))[: random.integers(1, most + 1)]]


def _one(random, *items):
    return items[random.integers(len(items))]


@cache
def example(name):
    if name in BUILDERS:
        return analysis(name)
    random = np.random.default_rng(int(name.split()[1]))
    cohorts = _one(random, {}, {"by": "cohort", "train": "development"}, {"split": 0.4})
    if random.random() < 0.25:
        offered = [("Cox", Model(PREDICTORS[:3], "cox")), ("Stage", "clinical score")]
        scores = dict(_some(random, [*offered, ("Index", "risk score")], 3))
        return followed(scores, primary=_one(random, None, "best", *scores), **cohorts)
    offered = [(column, column) for column in ("CA19-9", "CEA", ALBUMIN, "ultrasound", "cytology")]
    offered += [("Joint", Model(["CA19-9", "CEA"])), ("Clinical", Model(["age", "sex", ALBUMIN]))]
    offered += [("Either", Combination(["ultrasound", "cytology"], "parallel"))]
    scores, centre = dict(_some(random, offered, 4)), patients()["centre"][0]
    return roc(
        "diagnosis",
        scores,
        data=patients(),
        positive="malignant",
        lower=[ALBUMIN] if ALBUMIN in scores else [],
        missing=_one(random, "drop", "keep"),
        primary=_one(random, None, "best", *scores),
        resamples=40,
        **cohorts or _one(random, {}, {"by": "centre"}, {"by": "centre", "train": centre}),
    )


def with_settings(study, random):
    """A view in which the user has set things."""
    names, view = study.names, first_view(study)
    fields = {"band": _one(random, True, False), "smooth": _one(random, True, False)}
    fields["prevalence"] = _one(random, None, 0.1)
    if study.screening is not None:
        return changed(study, view, picked=_some(random, list(study.screening)[:20], 4))
    if study.sample.outcome.multiclass:
        fields["per_class"] = _one(random, True, False)
        fields["average"] = _one(random, None, "macro", "micro")
    if names[1:]:
        fields["hidden"] = _some(random, names, len(names) - 1)
    fields["cutoff"] = _one(random, None, "specificity >= 0.8")
    return changed(study, view, **fields)


def looking_elsewhere(study, view, random):
    """The same view, on another tab and with another curve selected."""
    sample = study.sample
    names = [name for name in view.picked or study.names if name not in view.hidden]
    fields = {"name": _one(random, *names), "kind": _one(random, "roc", "flow"), "facets": True}
    if sample.groups is not None:
        fields["group"] = sample.groups.labels[sample.group_codes[-1]]
    if sample.horizons:
        fields["horizon"] = sample.horizons[-1]
    if sample.outcome.multiclass:
        fields["positive"] = sample.outcome.labels.labels[-1]
    return changed(study, view, **fields)
