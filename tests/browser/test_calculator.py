"""The exported calculator, opened as a file, against ``predict`` and ``points``."""

import numpy as np
import pytest
from browser import harness
from reference import unavailable
from studies.models import OPTIONS, ORDER, TERMS, sheet

from clinroc_jupyter import Model, roc
from clinroc_jupyter._topics.nomogram.nomogram import calculator_page

DATA = sheet()
DATA["CA19-9 (U/mL)"] = ["<5" if value < 5 else value for value in DATA["CA19-9 (U/mL)"]]
DATA["months"] = np.random.default_rng(0).integers(1, 60, len(DATA))
COLUMNS = ["age (years)", "CA19-9 (U/mL)", "blood group", "stage", "NYHA"]


@pytest.fixture(scope="module")
def browser():
    if harness.CHROMIUM is None:
        unavailable("there is no chromium on PATH")
    with harness.chromium() as running:
        yield running


def opened(browser, result, folder):
    (folder / "calculator.html").write_text(calculator_page(result._study, ""), encoding="utf-8")
    page = browser.new_context(offline=True).new_page()
    page.goto((folder / "calculator.html").as_uri())
    return page


def enter(page, patient):
    for column in COLUMNS:
        field = page.get_by_label(column, exact=True)
        if column in COLUMNS[2:]:
            field.select_option(label=str(patient[column]))
        else:
            field.fill(str(patient[column]))


def value(page, name):
    return float(page.locator(f"#{name}").get_attribute("data-value"))


@pytest.mark.parametrize("horizons", [(), (12, 36)])
def test_it_gives_the_models_points_and_risks(browser, tmp_path, horizons):
    timed = {"time": "months", "horizons": horizons} if horizons else {}
    model = Model(TERMS, "cox" if horizons else "logistic")
    result = roc("diagnosis", model, data=DATA, order=ORDER, cv="none", **timed, **OPTIONS)
    page = opened(browser, result, tmp_path)
    assert page.locator("#risk0").inner_text() == "—"
    limited = DATA[DATA["CA19-9 (U/mL)"] == "<5"].iloc[0]
    for patient in (DATA.iloc[0], DATA.iloc[1], limited):
        enter(page, patient)
        assert value(page, "total") == pytest.approx(result.points(patient)["total"].item())
        for place, horizon in enumerate(horizons or [None]):
            risk = result.predict(patient, horizon=horizon).item()
            assert value(page, f"risk{place}") == pytest.approx(risk, abs=1e-9)
            assert page.locator(f"#risk{place}").inner_text() == f"{risk:.1%}"


def test_it_gives_no_risk_for_what_it_cannot_read(browser, tmp_path):
    result = roc("diagnosis", Model(TERMS), data=DATA, order=ORDER, cv="none", **OPTIONS)
    page = opened(browser, result, tmp_path)
    enter(page, DATA.iloc[0])
    for text, message, has_risk in [
        ("1,5", "Enter a number, such", False),
        ("0", "above 0", False),
        ("99999", "Outside the range", True),
        ("１２．５", "", True),
    ]:
        page.get_by_label(COLUMNS[1]).fill(text)
        shown = page.locator("#message1").inner_text()
        assert message in shown
        assert bool(shown) == bool(message)
        assert (page.locator("#risk0").inner_text() != "—") == has_risk
