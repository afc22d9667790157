"""The expected dates are the examples of Stata's manual, or Python's own arithmetic."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from clinroc_jupyter import Data, read_table, roc
from clinroc_jupyter._columns.source import findings_of, source_of

SPSS_ORIGIN = datetime.datetime(1582, 10, 14)


@pytest.fixture
def read(tmp_path):
    def read(values, display, **options):
        stata = display.startswith("%")
        path = tmp_path / ("a.dta" if stata else "a.sav")
        write = pyreadstat.write_dta if stata else pyreadstat.write_sav
        write(pd.DataFrame({"t": values}), str(path), variable_format={"t": display}, **options)
        return read_table(path)

    return read


def milliseconds(when):
    return (pd.Timestamp(when) - pd.Timestamp("1960-01-01")).total_seconds() * 1000


@pytest.mark.parametrize(
    ("display", "stored", "expected"),
    [
        *(
            (display, 18_282, "2010-01-20")
            for display in ("%td", "%tdDD/NN/CCYY", "%-tdCCYY-NN-DD", "%d", "%dM_d,_CY", "%-dD_m_Y")
        ),
        ("%td", -1, "1959-12-31"),
        ("%tc", 1_579_598_122_120, "2010-01-20 09:15:22.120"),
        ("%tcDDmonCCYY_HH:MM", 1_579_598_122_120, "2010-01-20 09:15:22.120"),
        ("%tC", 1_579_598_146_120, "2010-01-20 09:15:22.120"),
        ("%tC", milliseconds("1972-06-30 23:59:59"), "1972-06-30 23:59:59"),
        ("%tC", milliseconds("1972-07-01") + 1000, "1972-07-01"),
        ("%-tC", milliseconds("2020-01-01") + 27_000, "2020-01-01"),
        ("%tw", 2_602, "2010-01-15"),
        ("%twCCYY!www", -1, "1959-12-24"),
        ("%tm", 600, "2010-01-01"),
        ("%-tmMon_CCYY", -1, "1959-12-01"),
        ("%tq", 201, "2010-04-01"),
        ("%th", 101, "2010-07-01"),
        ("%ty", 2_010, "2010-01-01"),
    ],
)
def test_stata_dates(read, display, stored, expected):
    frame = read([float(stored), np.nan], display)
    assert frame["t"].tolist() == [pd.Timestamp(expected), pd.NaT]
    assert not findings_of(frame)


@pytest.mark.parametrize(
    "display",
    [
        *("DATE11", "ADATE10", "EDATE10", "JDATE7", "SDATE10", "QYR8", "MOYR8", "WKYR10"),
        *("DATETIME20", "DATETIME23.2", "YMDHMS19"),
    ],
)
def test_spss_dates(read, display):
    when = datetime.datetime(2016, 1, 1)
    frame = read([(when - SPSS_ORIGIN).total_seconds(), np.nan], display)
    assert frame["t"].tolist() == [when, pd.NaT]


@pytest.mark.parametrize("display", ["TIME8", "TIME11.2", "DTIME12", "MTIME8"])
def test_spss_durations_may_exceed_a_day(read, display):
    assert read([90.0, 108_000.0], display)["t"].dt.total_seconds().tolist() == [90, 108_000]


@pytest.mark.parametrize("display", ["%9.0g", "%tg", "%10.2f", "F8.2", "WKDAY3", "MONTH3", "DOT8"])
def test_other_formats_are_numbers(read, display):
    assert read([3.0, 7.0], display)["t"].tolist() == [3, 7]


def test_declared_missing_values_are_no_dates(read):
    seconds = (datetime.datetime(2016, 4, 25) - SPSS_ORIGIN).total_seconds()
    declared = {"t": [99.0, {"lo": -9.0, "hi": -1.0}]}
    spss = read([seconds, 99, -5], "EDATE10", missing_ranges=declared)
    stata = read([20_569.0, "a", "b"], "%tdDD/NN/CCYY", missing_user_values={"t": ["a", "b"]})
    for frame, marks in (spss, {"99": [1], "-5": [2]}), (stata, {".a": [1], ".b": [2]}):
        assert frame["t"].tolist() == [pd.Timestamp("2016-04-25"), pd.NaT, pd.NaT]
        assert source_of(frame).marks["t"] == marks
        assert not findings_of(frame)


@pytest.mark.parametrize("display", ["%td", "%tC", "%tw", "%tm", "%ty", "QYR8"])
def test_a_date_beyond_any_calendar_is_counted(read, display):
    frame = read([2010.0, 1e30, -1e30], display)
    assert frame["t"].isna().tolist() == [False, True, True]
    assert [note.values for note in findings_of(frame)] == [{"name": "t", "count": 2}]


def test_follow_up_from_dates_in_two_formats(tmp_path):
    days = np.array([100, 700, 250, 900])
    coded = pd.DataFrame({"y": [0, 1, 0, 1], "entry": 20_000.0, "exit": 20_000.0 + days})
    formats = {"entry": "%td", "exit": "%tdDD/NN/CCYY"}
    pyreadstat.write_dta(coded, str(tmp_path / "a.dta"), variable_format=formats)
    result = roc("y", "t", data=Data(tmp_path / "a.dta", define={"t": "exit - entry"}))
    assert result.at().text == "700"


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
@pytest.mark.parametrize("style", ["yyyy-mm-dd", 'yyyy"年"m"月"d"日"', "[$-F800]dddd", "d-mmm"])
def test_excel_dates_in_either_system(tmp_path, epoch, style):
    mac = epoch == CALENDAR_MAC_1904
    serial = 42_485 - 1462 * mac
    book, old = openpyxl.Workbook(), xlwt.Workbook()
    book.epoch, old.dates_1904 = epoch, mac
    book.active["A1"], book.active["A2"] = "seen", serial
    book.active["A2"].number_format = style
    book.save(tmp_path / "a.xlsx")
    sheet = old.add_sheet("a")
    sheet.write(0, 0, "seen")
    sheet.write(1, 0, serial, xlwt.easyxf(num_format_str=style))
    old.save(tmp_path / "a.xls")
    for name in "a.xlsx", "a.xls":
        assert read_table(tmp_path / name)["seen"].tolist() == [datetime.date(2016, 4, 25)]


def test_a_date_that_lost_its_format_counts_from_the_workbook_s_own_origin(tmp_path):
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    for row in ["seen", "x"], [datetime.date(2016, 4, 25), 41_024], [41_024, 1], [999, 2]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").to_dict("list") == {
        "seen": [datetime.date(2016, 4, 25), datetime.date(2016, 4, 26), 999],
        "x": [41_024, 1, 2],
    }
