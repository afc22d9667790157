"""A sheet's questions, with their answers as buttons."""

from collections.abc import Sequence

from clinroc_jupyter._panel.form.parts import row, step
from clinroc_jupyter._panel.markup import Content, button, tag
from clinroc_jupyter._panel.messages import worded
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError


def question_step(words: Words, questions: Sequence[RocError]) -> Content:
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
    return step(words("question.title"), asked) if asked else None
