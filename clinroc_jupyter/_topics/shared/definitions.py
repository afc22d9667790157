"""What makes a combination positive, in words."""

from clinroc_jupyter._report import titles
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study, part_keys


def definition(study: Study, name: str) -> str:
    """``Either was positive if CA19-9 ≥ 37 U/mL or ultrasound was positive``."""
    say, combination, parts = Writer(study), study.sample.scores[name].combination, []
    assert combination is not None
    for key in part_keys(study, name):
        score, title = study.sample.scores[key.name], say.score(key.name)
        criterion = titles.criterion_of(study, key)
        if score.combination is not None:
            parts.append(say("combination.earlier", name=title))
        elif score.yes_no and score.graded:
            parts.append(say("combination.test", name=title, result=criterion))
        else:
            parts.append(say("combination.part", name=title, criterion=criterion))
    return say(f"combination.{combination.rule}", name=say.score(name), parts=parts)
