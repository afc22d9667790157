"""Over many studies and panel states, a paper agrees with itself."""

import re
import zlib
from functools import cache

import numpy as np
import pytest
from papers import (
    STUDIES,
    example,
    lines,
    looking_elsewhere,
    paper,
    printed,
    prose,
    section,
    with_settings,
    written_on,
)

from clinroc_jupyter._report.document import Table
from clinroc_jupyter._report.nouns import Nouns
from clinroc_jupyter._report.titles import score_title
from clinroc_jupyter._view.changes import first_view

# Sentences whose numbers no table or legend has yet, by a few of their words. Shorten this list.
NOT_YET_TABULATED = (
    "With only",  # the cases and controls by a horizon
)

POINTER = re.compile(r" \((?:Tables?|Figures?) S?\d[^()]*\)|(?:Table|Figure) S?\d+")
NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?!\w)")
CONVENTIONS = re.compile(r"\d+% (?:CI|confidence)|[Pq] [<≥>] 0\.(?:05|1)\b")

every_study = pytest.mark.parametrize("name", STUDIES)
every_state = pytest.mark.parametrize("state", ["as it opens", "with settings"])


def random_for(name):
    return np.random.default_rng(zlib.crc32(name.encode()))


def view_of(name, state):
    study = example(name)._study
    return first_view(study) if state == "as it opens" else with_settings(study, random_for(name))


@cache
def paper_of(name, state):
    return paper(example(name), view_of(name, state))


def numbers(text):
    return set(NUMBER.findall(CONVENTIONS.sub("", POINTER.sub("", text))))


def shares(sentence):
    """The percentages that a sentence's own counts give."""
    counts = [int(text.replace(",", "")) for text in numbers(sentence) if "." not in text]
    return {f"{100 * part / whole:.1f}" for part in counts for whole in counts if part < whole}


def named_in(text, study, names):
    called = Nouns(study).called
    titles = {
        n: f"(?:{re.escape(score_title(study, n))}|(?i:{re.escape(called(n))}))" for n in names
    }
    return {name for name, title in titles.items() if re.search(rf"(?<!\w){title}(?!\w)", text)}


def figures(made):
    for part in (made.main, made.rest):
        yield from ((f"Figure {part.prefix}{n}", f) for n, f in enumerate(part.figures, 1))


def legends(figure):
    return [text for chart in figure.charts for text in written_on(chart)]


@every_study
@every_state
def test_a_cited_figure_holds_the_curves_that_its_sentence_names(name, state):
    made, study = paper_of(name, state), example(name)._study
    names = list(study.screening or study.names)
    of_curves = {
        label: figure
        for label, figure in figures(made)
        if {"roc", "calibration", "decision", "time"} & set(figure.kind.split("-"))
    }
    for sentence in prose([*made.manuscript, *made.supplement]):
        for label, letters in re.findall(
            r"(Figure S?\d+)([A-Z](?:(?:, | and )[A-Z]\b)*)?", sentence
        ):
            if label not in of_curves or "supplement" in sentence:
                continue
            charts = of_curves[label].charts
            cited = [charts[ord(a) - ord("A")] for a in re.findall("[A-Z]", letters)] or charts
            assert all(
                any(mark.key.startswith(("curve", "mean")) for mark in c.marks) for c in cited
            )
            text = " ".join(text for chart in cited for text in written_on(chart))
            # A lone score is named by the caption.
            drawn = named_in(text, study, names) or named_in(of_curves[label].caption, study, names)
            assert named_in(sentence, study, names) <= drawn, sentence


@every_study
@every_state
def test_each_number_in_results_is_in_a_table_or_a_legend(name, state):
    made = paper_of(name, state)
    shown = [line for table in (*made.main.tables, *made.rest.tables) for line in lines(table)]
    shown += [text for _, figure in figures(made) for text in (figure.caption, *legends(figure))]
    known = numbers(" ".join(shown))
    lacking = [
        f"{sorted(lost)} in: {sentence}"
        for sentence in section(made.manuscript, "Results")
        if not any(words in sentence for words in NOT_YET_TABULATED)
        and (lost := numbers(sentence) - known - shares(sentence))
    ]
    assert not lacking, "\n".join(lacking)


@every_study
@every_state
def test_the_abstract_agrees_with_results(name, state):
    made, study = paper_of(name, state), example(name)._study
    results = " ".join(section(made.manuscript, "Results"))
    abstract = section(made.manuscript, "Abstract")
    assert abstract
    assert [line for line in abstract if not numbers(line) <= numbers(results)] == []
    if made.outline.design != "screen":
        assert named_in(" ".join(abstract), study, [made.outline.primary])


@every_study
def test_looking_changes_nothing(name):
    found, view = example(name), view_of(name, "with settings")
    before = paper_of(name, "with settings")
    after = paper(found, looking_elsewhere(found._study, view, random_for(name)))
    assert printed([*after.manuscript, *after.supplement]) == printed(
        [*before.manuscript, *before.supplement]
    )
    for (_, one), (_, other) in zip(figures(before), figures(after), strict=True):
        assert legends(one) == legends(other)
        for first, second in zip(one.charts, other.charts, strict=True):
            assert [mark.key for mark in first.marks] == [mark.key for mark in second.marks]


@every_study
@every_state
def test_the_supplement_repeats_nothing(name, state):
    made = paper_of(name, state)
    main, rest = (
        {POINTER.sub("", line) for line in prose(blocks)}
        for blocks in (made.manuscript, made.supplement)
    )
    assert main & rest == set()
    plots = [{id for id in part.places if id.startswith("plot")} for part in (made.main, made.rest)]
    assert plots[0] & plots[1] == set()
    printed_rows = {row for table in made.main.tables for row in measured_rows(table)}
    assert [
        r for table in made.rest.tables for r in measured_rows(table) if r in printed_rows
    ] == []


def measured_rows(table: Table):
    return [row for row in table.rows if any(str(cell) for cell in row[table.stubs :])]


@every_study
def test_a_hidden_score_leaves_text_tables_and_figures_alike(name):
    made, study = paper_of(name, "with settings"), example(name)._study
    # A model's predictor, or a combination's part, is still named as that.
    built = any(study.sample.scores[n].kind in ("model", "combination") for n in study.names)
    hidden = [
        score
        for score in view_of(name, "with settings").hidden
        if not built or study.sample.scores[score].kind == "model"
    ]
    texts = [s for s in section(made.manuscript, "Results") if re.search("AUC|ensitivity|slope", s)]
    texts += [
        line for t in made.main.tables if t.kind not in ("baseline", "cohorts") for line in lines(t)
    ]
    texts += [text for _, f in figures(made) if f.kind != "flow" for text in legends(f)]
    assert [text for text in texts if named_in(text, study, hidden)] == []
