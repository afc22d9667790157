import numpy as np
import pandas as pd
import pytest
import reference
from privacy.planted import IDENTIFIERS, births, drawn

from clinroc_jupyter._columns.identifiers import Identifiers, identifier, names_a_patient

MEASUREMENTS = {
    "platelets": lambda rng, n: rng.integers(150_000, 450_000, n),
    "PLT (/µL)": lambda rng, n: rng.normal(250_000, 60_000, n).round(),
    "viral load": lambda rng, n: (10 ** rng.uniform(4, 7, n)).round(),
    "住院费用": lambda rng, n: rng.integers(10_000, 99_999, n),
    "follow-up days": lambda rng, n: np.sort(rng.choice(4000, n, replace=False)),
    "admitted": lambda rng, n: 20_200_000 + 100 * rng.integers(1, 13, n) + rng.integers(1, 29, n),
    "seen": lambda rng, n: pd.Timestamp("2015") + pd.to_timedelta(rng.integers(0, 3000, n), "D"),
    "thousands": lambda rng, n: 1000 * rng.integers(150, 450, n),
    "NO": lambda rng, n: rng.normal(40, 9, n).round(1),
    "ID1": lambda rng, n: rng.poisson(300, n),
    "uric acid": lambda rng, n: rng.integers(150, 600, n),
    "node number": lambda rng, n: rng.integers(0, 40, n),
    "birth weight": lambda rng, n: rng.integers(900, 4500, n),
    "手机使用时间": lambda rng, n: rng.integers(10, 600, n),
    "case": lambda rng, n: rng.integers(0, 2, n),
    "site id": lambda rng, n: rng.integers(10_001, 10_009, n),
    "reader": lambda rng, n: drawn(rng, ["Mary Smith", "John Lee", "王伟", "李娜", "Li Na"], n),
    "诊断": lambda rng, n: drawn(rng, ["高血压", "白血病", "黄疸", "肺癌", "胃炎", "高脂血症"], n),
    "type": lambda rng, n: drawn(rng, ["Lung Cancer", "Heart Failure", "Liver Disease"], n),
    "TNM": lambda rng, n: drawn(rng, [f"T{t}N{k}M0" for t in "1234" for k in "012"], n),
    "troponin": lambda rng, n: [f"{x:.2f} ng/L" for x in rng.lognormal(2, 1, n)],
}


@pytest.mark.parametrize("n", [60, 3000])
@pytest.mark.parametrize("kind", IDENTIFIERS)
def test_an_identifier_is_known_under_an_innocent_name(kind, n):
    for seed in range(10):
        column = pd.Series(IDENTIFIERS[kind](np.random.default_rng(seed), min(n, 2200)))
        assert identifier(column, "x"), seed
        assert n < 100 or identifier(column, "x").sure


@pytest.mark.parametrize("name", ["hospital number", "检查号", "PatientID", "accession", "MRN"])
def test_a_name_settles_what_few_values_cannot(name):
    assert identifier(pd.Series([481_516, 502_342, 499_108, 481_516]), name).sure


def test_birth_dates_are_known_by_their_name_or_their_decades():
    days = pd.Series(births(np.random.default_rng(0), 50))
    for column in days, days.dt.strftime("%d/%m/%Y"), days.dt.strftime("%Y%m%d").astype(int):
        assert identifier(column, "出生日期").kind == "birth"
    assert identifier(days, "d1").kind == "birth"


@pytest.mark.parametrize("n", [20, 300])
@pytest.mark.parametrize("name", MEASUREMENTS)
def test_a_measurement_is_not_taken_for_one(name, n):
    for seed in range(10):
        assert not identifier(pd.Series(MEASUREMENTS[name](np.random.default_rng(seed), n)), name)


def test_large_amounts_are_known_by_their_bell_under_any_name():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        for values in rng.normal(250_000, 50_000, 200), rng.lognormal(11, 0.6, 200):
            assert not identifier(pd.Series(values.round()), "x")


@pytest.mark.parametrize("n", [12, 100])
def test_among_gene_counts_only_the_record_number_is_one(n):
    rng = np.random.default_rng(1)
    means = rng.lognormal(8, 2.5, 2000)
    table = pd.DataFrame(rng.negative_binomial(20, 20 / (20 + means), (n, 2000))).add_prefix("G")
    table["MRN" if n < 50 else "x"] = rng.integers(100_000, 999_999, n)
    assert list(filter(Identifiers(table).of, table)) == [table.columns[-1]]


def test_published_data_have_only_the_identifiers_that_they_declare():
    if not reference.FOLDER.is_dir():
        reference.unavailable("the data in ../shared are not here")
    for path in reference.FOLDER.parent.rglob("*.csv"):
        table = pd.read_csv(path)
        declared = [name for name in table if name in ("id", "case", "Patient", "Lesion")]
        assert list(filter(Identifiers(table).of, table)) == declared, path.name


def test_names_of_the_patient_and_of_other_things():
    patients = "Patient,patient id,patient_no,pid,subject,USUBJID,case,Case No.,MRN,ID,name"
    patients += ",hospital number,Patient's name,患者编号,住院号,姓名,病案号,患者ID,ID (study)"
    others = "Lesion,lesion id,sample id,bed,row,No.,序号,床号,标本号,检查号,patient age,lipid"
    assert [name for name in patients.split(",") if not names_a_patient(name)] == []
    assert [name for name in others.split(",") if names_a_patient(name)] == []
