"""Each note on a test's level comes where the simulations need it, and not in a sound study."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from clinroc_jupyter import Model, roc
from clinroc_jupyter._stats.roc.contrasts import true_level
from clinroc_jupyter._study.advice.caveats import caveats


def study(cases, controls, scores="a", shift=1, **options):
    y = np.repeat([1, 0], [cases, controls])
    values = np.random.default_rng(0).normal(shift * y[:, None], size=(len(y), 6))
    frame = pd.DataFrame(values, columns=[*"abcdef"])
    frame = frame.assign(y=y, risk=expit(frame["a"]), other_risk=expit(frame["b"]))
    return roc("y", scores, data=frame, resamples=40, **options)


def pairs(rows):
    return np.arange(rows) // 2


def one_in(count, rows):
    return np.arange(rows) % count == 0


# For each note: a study that needs it, and its nearest relative that does not.
STUDIES = {
    "liberal_auc_test": (lambda: study(10, 100, ci="delong"), lambda: study(10, 100)),
    "liberal_comparison": (lambda: study(10, 100, [*"ab"]), lambda: study(30, 100, [*"ab"])),
    "liberal_overall_test": (
        lambda: study(30, 100, [*"abcdef"]),
        lambda: study(60, 100, [*"abc"]),
    ),
    "liberal_group_test": (
        lambda: study(70, 280, shift=1.8, by=one_in(7, 350)),
        lambda: study(70, 280, shift=1.8, by=one_in(2, 350)),
    ),
    "liberal_model_test": (
        lambda: study(40, 40, Model([*"ab"]), id=pairs(80)),
        lambda: study(40, 40, Model([*"ab"])),
    ),
    "liberal_risk_test": (
        lambda: study(40, 40, "risk", id=pairs(80)),
        lambda: study(40, 40, ["risk", "other_risk"]),
    ),
    "apparent_test": (
        lambda: study(40, 40, Model([*"ab"]), cv="none"),
        lambda: study(40, 40, Model([*"ab"])),
    ),
}


@pytest.mark.parametrize("code", STUDIES)
def test_a_note_comes_only_where_it_is_needed(code):
    doubtful, sound = (build() for build in STUDIES[code])
    assert code in [note.code for note in doubtful.notes]
    assert not list(caveats(sound._study))


def test_many_groups_with_rare_cases_are_noted():
    analysis = study(45, 450, shift=1.5, by=np.arange(495) % 3)
    assert [finding.code for finding in caveats(analysis._study)] == ["liberal_group_test"]


def test_a_screen_notes_a_test_that_answers_only_to_spread():
    # Ten of fifteen cases lie above every control, and the other five below.
    spread = [*range(1000, 1010), *range(-5, 0), *range(300)]
    frame = pd.DataFrame({"y": np.arange(315) < 15, "spread": spread, "good": -np.arange(315)})
    (note,) = (n for n in roc("y", "*", data=frame).notes if n.code == "screen_disagrees")
    assert note.message.startswith("spread:")


def test_the_true_level_is_that_of_students_t_and_hotellings_t_squared():
    assert true_level(10, 1, 1.1) == pytest.approx(2 * stats.t.sf(1.1 * stats.norm.isf(0.025), 10))
    drawn = np.random.default_rng(0).normal(size=(20_000, 13, 3))
    mean = drawn.mean(axis=1, keepdims=True)
    covariance = (drawn - mean).mT @ (drawn - mean) / (12 * 13)
    rejected = mean @ np.linalg.inv(covariance) @ mean.mT > stats.chi2.isf(0.05, 3)
    assert true_level(12, 3, 1) == pytest.approx(rejected.mean(), abs=0.01)
    assert true_level(2, 3, 1) == 1
