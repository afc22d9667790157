"""A planned sample size as a file."""

from clinroc_jupyter._export.export import FIGURES, document_bytes
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.document import Block, Heading, Paragraph, Picture
from clinroc_jupyter._study.plan import StudyPlan
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.sample_size import protocol
from clinroc_jupyter._topics.sample_size.charts import power_chart

WITH_FIGURE = (*FIGURES, ".docx", ".html")


def plan_content(plan: StudyPlan, words: Words, suffix: str, style: Style) -> bytes:
    """The figure, the text or the table; in Word and HTML, all three."""
    from clinroc_jupyter._export.figures import figure_bytes

    paragraphs = [protocol.protocol(plan, words), *protocol.cautions(plan, words)]
    if suffix == ".txt":
        return ("\n\n".join(paragraphs) + "\n").encode()
    charts = [power_chart(plan, words)]
    if suffix in FIGURES:
        return figure_bytes(charts, style, suffix)
    blocks: list[Block] = [Heading(words("planning.title")), *map(Paragraph, paragraphs)]
    blocks.append(protocol.table(plan, words))
    if suffix in WITH_FIGURE:
        picture = figure_bytes(charts, style, ".png")
        blocks.append(Picture(picture, style.width_mm(1), protocol.caption(plan, words)))
    return document_bytes(blocks, suffix, words.language)
