"""A sheet's questions as buttons, and what an answer does to the form's choices."""

from collections.abc import Sequence
from dataclasses import replace

from clinroc_jupyter._panel.form.choices import Choices
from clinroc_jupyter._panel.form.columns import Columns
from clinroc_jupyter._panel.form.parts import removable, row, step
from clinroc_jupyter._panel.markup import Content, button, tag
from clinroc_jupyter._panel.messages import worded
from clinroc_jupyter._syntax.answers import Answer
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError


def question_step(words: Words, questions: Sequence[RocError], choices: Choices) -> Content:
    given = [removable(words, str(answer), ("unanswer", str(answer))) for answer in choices.answers]
    asked = [
        tag(
            "div.asked",
            tag("p", worded(words, question).partition("\n")[0], role="alert"),
            row(
                button(words.join([answer.meaning]), ("answer", str(answer)))
                for answer in question._offered
            ),
        )
        for question in questions
    ]
    title = words("question.title" if asked else "question.answered")
    return step(title, asked, row(given) if given else None) if asked or given else None


def answered(choices: Choices, columns: Columns, answer: Answer) -> Choices:
    """Where the form has a control for the option, that control shows the answer."""
    match answer.option:
        case "positive":
            return replace(choices, positive=tuple(answer.value))
        case "competing":
            return replace(choices, competing=(*choices.competing, *answer.value))
        case "negative":
            assert choices.outcome is not None
            counted = (*answer.value, *choices.positive, *choices.competing)
            every = columns.labels(choices.outcome).labels
            others = tuple(label for label in every if label not in counted)
            return replace(choices, left_out=others, controls_named=True)
        case "where":
            return replace(choices, conditions=(*choices.conditions, answer.value))
        case "order":
            orders = {name: tuple(grades) for name, grades in answer.value.items()}
            return replace(choices, orders={**choices.orders, **orders})
        case "unknown":
            more = {n: (*choices.unknown.get(n, ()), *values) for n, values in answer.value.items()}
            return replace(choices, unknown={**choices.unknown, **more})
    return replace(choices, answers=(*choices.answers, answer))
