"""What the prose calls the disease, the patients, a row and a model."""

import numpy as np
import pytest
from studies.diagnosis import analyse

from clinroc_jupyter import Model, roc
from clinroc_jupyter._report.writer import Writer


def nouns(ill="sepsis", well="infection", **options):
    return Writer(roc([ill, well] * 4, np.arange(8), positive=ill, **options)._study).nouns


@pytest.mark.parametrize(
    ("options", "cases", "controls"),
    [
        ({}, "2 patients with sepsis", "1 patient without sepsis"),
        ({"well": "Healthy"}, "2 participants with sepsis", "1 participant without sepsis"),
        ({"ill": "malignant", "unit": "lesions"}, "2 lesions with malignancy", None),
        ({"ill": 1, "well": 0, "condition": "CAD", "unit": "biopsy"}, "2 biopsies with CAD", None),
        ({"unit": "牙"}, "2 teeth with sepsis", "1 tooth without sepsis"),
        ({"id": np.arange(8) // 2}, "2 observations with sepsis", None),
        ({"ill": "胰腺癌组", "language": "zh"}, "2 例胰腺癌患者", "1 例非胰腺癌患者"),
        ({"ill": "AMI", "well": "健康对照", "language": "zh"}, "2 名 AMI 受试者", None),
        ({"ill": "肺癌", "unit": "lesion", "language": "zh"}, "2 个肺癌病灶", None),
    ],
)
def test_cases_and_controls_are_named_and_counted(options, cases, controls):
    named = nouns(**options)
    assert named.cases(2) == cases
    assert controls in (None, named.controls(1))


@pytest.mark.parametrize("label", [1, True, "Yes", "positive", "+", "阳性", "病例组", "group A"])
def test_a_label_that_names_no_disease_leaves_it_to_the_author(label):
    assert nouns(label, "other").condition.startswith("[AUTHOR: ")


def test_lesions_belong_to_patients():
    named = nouns(unit="lesion", id=np.arange(8) // 2)
    assert (named.rows(1305), named.people(160)) == ("1,305 lesions", "160 patients")


@pytest.mark.parametrize(
    ("name", "english", "chinese"),
    [
        ("Nomogram", "the nomogram", "nomogram"),
        ("Full", "the Full model", "Full 模型"),
        ("Mayo score", "the Mayo score", "Mayo score"),
        (None, "the model", "模型"),
    ],
)
def test_a_model_has_a_name_that_reads_well(name, english, chinese):
    model = Model(["age", "sex"])
    for language, expected in (("en", english), ("zh", chinese)):
        say = Writer(analyse({name or model.label: model}, language=language)._study)
        assert say.nouns.called(say.subject.primary) == expected


def test_a_sentence_capitalises_an_article_but_no_name():
    say = Writer(analyse("CEA")._study)
    assert say.paragraph(["the model won.", "p53 lost."]) == "The model won. p53 lost."


@pytest.mark.parametrize(
    ("title", "inline"),
    [
        ("Ultrasound", "ultrasound"),
        ("Serum CRP", "serum CRP"),
        ("Body Mass Index", "body mass index"),
        ("ReboundTenderness", "rebound tenderness"),
        *((kept, kept) for kept in ("Alvarado score", "Ki-67", "Child Pugh Score", "McBurney")),
        *((kept, kept) for kept in ("Total Gleason Score", "BMI", "pH", "T stage")),
    ],
)
def test_only_ordinary_words_lose_their_capitals(title, inline):
    said = nouns()
    assert said.inline(title) == inline
    assert said.opening("ultrasound had") == "Ultrasound had"
    assert said.opening("p53 was") == "p53 was"
