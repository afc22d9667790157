"""What a regression's paper shows: its tables, its forest, and a nomogram that can be read."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.text import Annotation
from scipy.special import expit
from studies import analysis
from studies.models import OPTIONS, sheet

from clinroc_jupyter import Model, RocError, datasets, roc
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.nomogram.nomogram import calculator_page
from clinroc_jupyter._view.changes import changed, first_view

OPERATIONS = [
    "腹腔镜胰十二指肠切除术",
    "开腹胰体尾联合脾脏切除术",
    "全胰切除术",
    "未手术",
    "其他",
    "a <b> $5 to $9",
]


def chart(result, kind):
    study = result._study
    return contents.charts(study, changed(study, first_view(study), kind=kind))[0]


def crowded(seed):
    random, long = np.random.default_rng(seed), "首次确诊时的实际周岁年龄以及一个很长的名字（岁）"
    data = sheet(300, seed).rename(columns={"age (years)": long})
    data["手术方式"] = random.choice(OPERATIONS, 300)
    data["BNP"] = random.normal(2e6, 3e5, 300)
    # Levels at both ends of the longest axis, the later ones close together.
    ill = (data["diagnosis"] == "cancer") ^ (random.random(300) < 0.1)
    data["影像"] = np.where(ill, random.choice(OPERATIONS[:3], 300), "未见异常")
    terms = [f"spline({long}, 5)", "log(CA19-9 (U/mL))", "手术方式", "BNP", "影像", "sodium"]
    return roc("diagnosis", Model(terms, "firth"), data=data, cv="none", language="zh", **OPTIONS)


@pytest.mark.filterwarnings("ignore:.*(font|Glyph)")
@pytest.mark.parametrize(
    ("kind", "seed", "size"), [("nomogram", 0, 8), ("nomogram", 1, 12), ("odds", 0, 8)]
)
def test_no_label_touches_another_or_leaves_the_figure(kind, seed, size):
    figure = crowded(seed).plot(kind, font_size=size, width="single")
    figure.canvas.draw()
    texts = figure.findobj(Annotation)
    assert {*OPERATIONS} <= {text.get_text() for text in texts}
    boxes = [text.get_window_extent().padded(-0.5) for text in texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_reading_the_drawn_nomogram_gives_the_models_risk():
    result = analysis("regression developed")
    rows = {}
    for mark in chart(result, "nomogram").marks:
        if mark.key.startswith("name"):
            row = rows[" ".join(mark.texts)] = {}
        elif mark.key.startswith("labels"):
            row |= zip(mark.texts, mark.x, strict=True)
    patient = {"age (years)": 70, "CA19-9 (U/mL)": 20, "blood group": "A", "stage": "II"}
    patient |= {"NYHA": 3, "platelets": 200}

    def reading(row, x):
        return np.interp(x, list(row.values()), list(map(float, row)))

    places = [
        row[str(value)]
        for name, value in patient.items()
        for title, row in rows.items()
        if title.startswith(name) and str(value) in row
    ]
    total = sum(reading(rows["Points"], place) for place in places)
    assert total == pytest.approx(result.points(patient)["total"].item())
    x = np.interp(
        total, list(map(float, rows["Total points"])), list(rows["Total points"].values())
    )
    risks = sorted((place, float(text)) for text, place in rows["Risk of cancer"].items())
    odds = np.interp(x, [place for place, _ in risks], [np.log(p / (1 - p)) for _, p in risks])
    assert expit(odds) == pytest.approx(result.predict(patient).item())


def test_the_table_of_points_agrees_with_points_and_predict():
    result = analysis("regression developed")
    table, data = result.table("points"), sheet(20)
    listed = table.set_index(["predictor", "level"])["points"]
    np.testing.assert_allclose(result.points(data)["stage"], listed["stage"][data["stage"]])
    totals = table.query("predictor == 'total'")
    slope, intercept = np.polyfit(totals.points, np.log(totals.risk / (1 - totals.risk)), 1)
    np.testing.assert_allclose(
        expit(intercept + slope * result.points(data).total), result.predict(data)
    )


def test_the_forest_draws_the_tables_ratios_on_a_logarithmic_scale():
    result = analysis("regression developed")
    marks = {mark.key: mark for mark in chart(result, "odds").marks}
    one, ticks = marks["no effect"].x[0], marks["labels axis False"]
    unit = (ticks.x[-1] - one) / np.log(float(ticks.texts[-1]))
    drawn = [np.exp((m.x - one) / unit) for key, m in marks.items() if key.startswith("interval")]
    expected = result.table("coefficients")[["odds_ratio_low", "odds_ratio_high"]].dropna()
    np.testing.assert_allclose(drawn, expected)


def test_side_by_side_a_dropped_candidate_keeps_its_univariable_ratio():
    result = analysis("regression developed")
    table = contents.table(result._study, "univariable")
    assert [span.text for span in table.spans] == ["Univariable", "Multivariable"]
    rows = {row[0].text: [cell.text for cell in row[1:]] for row in table.rows}
    alone = result.table("univariable").set_index("term")["odds_ratio"]
    together = result.table("coefficients").set_index("term")["odds_ratio"]
    assert rows["O"][0] == rows["O"][5] == "1 (reference)"
    assert rows["A"][::5] == [f"{own['blood group: A vs O']:.2f}" for own in (alone, together)]
    assert rows["sodium"][::5] == [f"{alone['sodium']:.2f}", "—"]
    assert "sodium" not in together


def test_predictions_are_listed_only_on_request():
    result = analysis("regression lasso")
    table = result.table("predictions")
    assert "predictions" not in contents.table_kinds(result._study)
    assert list(table["row"]) == list(range(300))
    assert list(table["actual"]) == list(sheet()["diagnosis"])
    np.testing.assert_allclose(table["final_risk"][1:9], result.predict(sheet()[1:9]))
    assert not np.allclose(table["risk"], table["final_risk"])


def test_the_calculator_holds_no_patients_value_and_users_text_stays_text():
    data = sheet().assign(**{"</script><b>": lambda d: d["platelets"] + 0.123456})
    model = Model(["</script><b>", "blood group"])
    result = roc("diagnosis", model, data=data, cv="none", **OPTIONS)
    page = calculator_page(result._study, "")
    assert page.count("</script>") == 2
    assert "<b>" not in page
    assert ".123456" not in page
    assert "http" not in page.replace("http-equiv", "")


@pytest.mark.parametrize(
    ("show", "kind", "code"),
    [
        *(("table", kind, "needs_regression") for kind in ("coefficients", "univariable", "fit")),
        *(("plot", kind, "needs_regression") for kind in ("odds", "effect")),
        ("table", "selection", "needs_selection"),
        ("table", "optimism", "needs_optimism"),
        ("table", "predictions", "not_a_model"),
        ("table", "points", "no_nomogram"),
        ("plot", "nomogram", "no_nomogram"),
        ("plot", "lasso", "needs_lasso"),
    ],
)
def test_a_marker_has_none_of_these(show, kind, code):
    with pytest.raises(RocError) as caught:
        getattr(roc([0, 0, 1, 1], [1, 3, 2, 4]), show)(kind)
    assert caught.value.code == code


@pytest.mark.parametrize(("marker", "squeezed"), [("CA19-9", True), ("log(CA19-9)", False)])
def test_a_nomogram_that_a_long_tail_squeezes_says_so(marker, squeezed):
    model = Model([marker, "age"])
    result = roc("diagnosis", model, data=datasets.simulated(), positive="malignant", cv="none")
    study = result._study
    view = changed(study, first_view(study), kind="nomogram")
    legend = " ".join(contents.caption(Writer(study), view, contents.charts(study, view)))
    assert ("a model with log(CA19-9) may fit better" in legend) == squeezed
