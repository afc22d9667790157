import math
from dataclasses import FrozenInstanceError

import docx
import numpy as np
import pandas as pd
import pytest
import reference
from matplotlib.figure import Figure
from PIL import Image

from clinroc_jupyter import RocError, sample_size

REQUESTS = [
    {"auc": 0.73, "power": 0.9},
    {"auc": 0.73, "cases": 41, "ratio": 3, "alternative": "one-sided"},
    {"power": 0.9, "cases": 41},
    {"auc": 0.85, "versus": 0.75, "correlation": 0.5, "power": 0.8},
    {"auc": 0.75, "versus": 0.85, "correlation": 0, "cases": 60},
    {"versus": 0.75, "correlation": 0.5, "power": 0.8, "cases": 60},
    {"auc": 0.8, "margin": 0.05},
    {"auc": 0.8, "cases": 10},
    {"sensitivity": 0.9, "specificity": 0.8, "margin": 0.05, "prevalence": 0.3},
    {"specificity": 0.8, "cases": 50, "ratio": 2},
    {"auc": 0.8, "prevalence": 0.3, "parameters": 10},
]


@reference.cases("power")
def test_agrees_with_proc(case):
    reference.need(case)
    options, expected = case["options"], case["expected"]
    plan = sample_size(
        auc=options.get("auc"),
        power=options.get("power"),
        cases=options.get("ncases"),
        ratio=options.get("kappa") or options["ncontrols"] / options["ncases"],
        alpha=options["sig.level"],
        alternative=options["alternative"].replace(".", "-"),
    )
    if "ncases" in expected:
        reference.check(case, "ncases", plan.cases_exact)
    else:
        (solved,) = expected
        reference.check(case, solved, getattr(plan, solved))
    sizes = options | expected
    assert (plan.cases, plan.controls) == (
        math.ceil(sizes["ncases"]),
        math.ceil(sizes["ncontrols"]),
    )


def test_rounding_error_adds_no_control():
    assert 7 * (29 / 7) > 29
    assert sample_size(auc=0.8, cases=7, ratio=29 / 7).controls == 29


def test_prevalence_scales_whichever_class_is_short():
    # 1.96² x 0.9 x 0.1 / 0.05² = 138.3 cases, and 1.96² x 0.8 x 0.2 / 0.05² = 245.9 controls.
    request = {"sensitivity": 0.9, "specificity": 0.8, "margin": 0.05}
    rare, common = (sample_size(**request, prevalence=share) for share in (0.2, 0.5))
    assert (rare.cases, rare.controls, common.cases, common.controls) == (139, 554, 246, 246)
    assert math.isnan(rare.auc)
    assert math.isnan(rare.power)


@pytest.mark.parametrize("measure", ["auc", "sensitivity", "specificity"])
def test_the_margin_follows_from_the_cases(measure):
    asked = {measure: 0.8, "ratio": 2, "alpha": 0.1}
    cases = sample_size(**asked, margin=0.04).cases_exact
    assert sample_size(**asked, cases=cases).margin == pytest.approx(0.04)


def test_a_comparison_is_symmetric_and_correlation_saves_patients():
    def cases(auc, versus, correlation):
        return sample_size(auc=auc, versus=versus, correlation=correlation, power=0.8).cases_exact

    assert cases(0.85, 0.75, 0.5) == pytest.approx(cases(0.75, 0.85, 0.5))
    assert cases(0.85, 0.75, 0.8) < cases(0.85, 0.75, 0.5) < cases(0.85, 0.75, 0)


@pytest.mark.parametrize("asked", REQUESTS)
def test_both_languages_state_the_sizes_and_the_figure_passes_through_the_plan(asked):
    plan = sample_size(**asked)
    chinese = sample_size(**asked, language="zh")
    assert chinese.methods() == plan.methods(language="zh")
    for text in (repr(plan), plan.methods()):
        assert f"{plan.cases} cases and {plan.controls} controls" in text
    for text in (repr(chinese), chinese.methods()):
        assert f"病例{plan.cases}例、对照{plan.controls}例" in text
    curve = max(plan.plot().axes[0].lines, key=lambda line: len(line.get_xdata()))
    target = plan.margin if math.isnan(plan.power) else plan.power
    target = 0.9 if "parameters" in asked else target  # the shrinkage that decides this plan
    assert np.interp(plan.cases_exact, *curve.get_data()) == pytest.approx(target)


def test_the_paragraph_holds_every_assumption():
    text = sample_size(
        auc=0.85, versus=0.725, correlation=0.4, power=0.9, ratio=2, alpha=0.025,
        alternative="one-sided",
    ).methods()  # fmt: skip
    for part in ("0.85 and 0.725", "of 0.40", "90% power", "1:2,", "one-sided", "0.025", "DeLong"):
        assert part in text
    text = sample_size(sensitivity=0.9, margin=0.075, alpha=0.1, prevalence=0.125).methods()
    for part in ("sensitivity of 90%", "90% confidence", "7.5 percentage points", "of 12.5%"):
        assert part in text


def test_printed_answers_never_promise_more_than_the_exact_ones():
    assert "98.9% power" in repr(sample_size(auc=0.73, cases=41, ratio=72 / 41))  # 0.98975
    assert "99.9% power" in repr(sample_size(auc=0.9, cases=5000))
    assert "AUC of 0.678" in repr(sample_size(power=0.9, cases=41, ratio=72 / 41))  # 0.6771
    assert "±8.4 " in repr(sample_size(sensitivity=0.9, cases=50))  # 8.315


@pytest.mark.parametrize(
    ("asked", "caution"),
    [
        ({"auc": 0.9, "power": 0.8}, "fewer than 20"),
        ({"auc": 0.95, "margin": 0.05}, "lopsided"),
        ({"sensitivity": 0.97, "margin": 0.05}, "lopsided"),
        ({"auc": 0.65, "power": 0.8, "ratio": 4}, "unbalanced"),
        ({"auc": 0.65, "power": 0.8, "ratio": 1.5}, None),
        ({"specificity": 0.8, "margin": 0.05, "ratio": 50}, None),
    ],
)
def test_a_plan_that_may_fall_short_says_so(asked, caution):
    notes = repr(sample_size(**asked)).splitlines()[2:]
    assert [caution in note for note in notes] == ([True] if caution else [])


def test_the_result_is_frozen():
    with pytest.raises(FrozenInstanceError):
        sample_size(auc=0.7, power=0.8).cases = 1


def test_plot_draws_on_given_axes():
    figure = Figure()
    assert sample_size(auc=0.7, power=0.8).plot(ax=figure.subplots()) is figure
    assert figure.axes[0].get_ylabel() == "Power"


def test_export_writes_the_figure_the_text_and_both(tmp_path):
    plan = sample_size(auc=0.9, power=0.8)
    (picture,) = plan.export(tmp_path / "power.PNG", dpi=300, width=127)
    with Image.open(picture) as image:
        assert image.width == 1500
    (text,) = plan.export(str(tmp_path / "方案.txt"), language="zh")
    assert text.read_text(encoding="utf-8").startswith(plan.methods(language="zh") + "\n\n提示")
    (word,) = plan.export(tmp_path / "protocol.docx", dpi=300)
    document = docx.Document(word)
    assert plan.methods() in [paragraph.text for paragraph in document.paragraphs]
    assert len(document.inline_shapes) == 1


@pytest.mark.parametrize(
    ("asked", "key", "values"),
    [
        ({"auc": 0.7, "ratio": 2, "power": 0.88}, "power", [0.8, 0.85, 0.88, 0.9, 0.95]),
        ({"sensitivity": 0.9, "margin": 0.05}, "margin", [0.1, 0.075, 0.05, 0.025]),
    ],
)
def test_each_row_of_the_table_is_a_plan_of_its_own(asked, key, values, tmp_path):
    plan = sample_size(**asked)
    others = [sample_size(**asked | {key: value}) for value in values]
    expected = [
        {
            key: value,
            "cases": own.cases,
            "controls": own.controls,
            "total": own.cases + own.controls,
        }
        for value, own in zip(values, others, strict=True)
    ]
    assert plan.table().to_dict("records") == expected
    assert pd.read_csv(*plan.export(tmp_path / "plan.csv")).to_dict("records") == expected


def test_export_refuses_what_it_cannot_do_and_overwrites_only_when_asked(tmp_path):
    plan, path = sample_size(auc=0.7, power=0.8), tmp_path / "plan.txt"
    path.write_text("mine")
    for name, options, cure in [
        ("plan.txt", {}, "overwrite=True"),
        ("plan.jpg", {}, "End it in .docx"),
        ("other.txt", {"dpi": 300}, "Leave out dpi"),
        ("plan.png", {"widht": 100}, 'Did you mean "width"'),
    ]:
        with pytest.raises(RocError, match=cure):
            plan.export(tmp_path / name, **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
    plan.export(path, overwrite=True)
    assert path.read_text(encoding="utf-8") == plan.methods() + "\n"


@pytest.mark.parametrize(
    ("asked", "cure"),
    [
        ({}, "auc, power and cases are missing"),
        ({"auc": 0.7}, "power and cases are missing"),
        ({"auc": 0.7, "power": 0.8, "cases": 30}, "All three"),
        ({"auc": 0.5, "power": 0.8}, "above 0.5 and below 1"),
        ({"auc": "0.7", "power": 0.8}, "auc: 0.75"),
        ({"auc": math.nan, "power": 0.8}, "auc: 0.75"),
        ({"auc": 0.7, "power": 80}, "0.9 for 90%"),
        ({"auc": 0.7, "power": 0.2}, "from 0.5"),
        ({"auc": 0.7, "cases": 1}, "2 or more"),
        ({"auc": 0.7, "cases": 5, "ratio": 0.1}, "fewer than 2 controls"),
        ({"auc": 0.7, "power": 0.8, "ratio": 0}, "controls for each case"),
        ({"auc": 0.7, "power": 0.8, "alpha": 0.95}, "alpha: 0.05"),
        ({"auc": 0.7, "power": 0.8, "alpha": None}, "alpha: 0.05"),
        ({"auc": 0.7, "power": 0.8, "ratio": 2, "prevalence": 0.2}, "only one"),
        ({"auc": 0.7, "power": 0.8, "alternative": "less"}, '"one-sided"'),
        ({"auc": 0.7, "power": 0.8, "language": "fr"}, "en, zh"),
        ({"power": 0.9, "cases": 2}, "no AUC reaches"),
        ({"auc": 0.8, "power": 0.8, "versus": 0.7}, "correlation: 0.5"),
        ({"auc": 0.8, "power": 0.8, "correlation": 0.5}, "versus: 0.75"),
        ({"auc": 0.8, "power": 0.8, "versus": 0.8, "correlation": 0.5}, "are equal"),
        (
            {"auc": 0.7, "power": 0.8, "versus": 0.8, "correlation": 0, "alternative": "greater"},
            "Swap",
        ),
        ({"auc": 0.8, "margin": 0.05, "power": 0.8}, "Leave out power"),
        ({"auc": 0.8, "margin": 0.05, "alternative": "one-sided"}, "two-sided interval"),
        ({"auc": 0.8, "sensitivity": 0.9, "margin": 0.05}, "either auc"),
        ({"margin": 0.05}, "either auc"),
        ({"sensitivity": 0.9}, "one of margin and cases"),
        ({"sensitivity": 90, "margin": 0.05}, "0.9 for 90%"),
    ],
)
def test_a_mistake_names_the_cure(asked, cure):
    with pytest.raises(RocError, match=cure):
        sample_size(**asked)
