"""Fonts in a form that PDF and PostScript can carry as editable text.

matplotlib embeds every font as TrueType. One with PostScript outlines, such as Noto Sans CJK, then
makes a faulty PDF, and one without glyph names an EPS that cannot be printed. Such a font is
replaced, for one export, by a small TrueType copy of the characters in use.
"""

import io
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.text import Text

from clinroc_jupyter._render.fonts import font_file


@contextmanager
def embeddable(figure: Figure) -> Iterator[None]:
    """Within this block ``figure`` can be saved with TrueType fonts; afterwards it is spent."""
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    used: dict[tuple[str, str | int], set[str]] = {}
    for text in texts:
        for family in text.get_fontfamily():
            used.setdefault((family, text.get_fontweight()), set()).update(text.get_text())
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        copies = {}
        for (family, weight), characters in used.items():
            if (font := _unfit(font_file(family, weight))) is None:
                continue
            copies[family, weight] = name = secrets.token_hex(8)
            file = folder / f"{name}.ttf"
            _truetype(font, family, characters).save(file)
            entry = FontEntry(fname=str(file), name=name, weight=weight, size="scalable")
            fontManager.ttflist.append(entry)
            stack.callback(fontManager.ttflist.remove, entry)
        for text in texts:
            weight = text.get_fontweight()
            text.set_fontfamily(
                [copies.get((family, weight), family) for family in text.get_fontfamily()]
            )
        yield


@lru_cache(maxsize=4)
def _unfit(file: str) -> TTFont | None:
    """A font that needs a copy. It is kept, since a Chinese one takes long to open."""
    content = io.BytesIO(Path(file).read_bytes())
    font = TTFont(content, fontNumber=getattr(file, "face_index", 0), lazy=True)
    return None if "glyf" in font and font["post"].formatType == 2 else font


def _truetype(font: TTFont, family: str, characters: set[str]) -> FontBuilder:
    shapes, known = font.getGlyphSet(), font.getBestCmap()
    names = {code: f"uni{code:04X}" for code in sorted(map(ord, characters)) if code in known}
    glyphs, metrics = {".notdef": TTGlyphPen(None).glyph()}, {".notdef": (0, 0)}
    for code, name in names.items():
        outline, pen = DecomposingRecordingPen(shapes), TTGlyphPen(None)
        shapes[known[code]].draw(outline)
        outline.replay(Cu2QuPen(pen, max_err=0.5, reverse_direction="glyf" not in font))
        glyphs[name], metrics[name] = pen.glyph(), font["hmtx"][known[code]]
    copy = FontBuilder(font["head"].unitsPerEm, isTTF=True)
    copy.setupGlyphOrder(list(glyphs))
    copy.setupCharacterMap(names)
    copy.setupGlyf(glyphs)
    copy.setupHorizontalMetrics(metrics)
    copy.setupHorizontalHeader(ascent=font["hhea"].ascent, descent=font["hhea"].descent)
    # The original's names let a drawing program find the whole font when the text is edited.
    style, postscript = (font["name"].getDebugName(entry) for entry in (2, 6))
    copy.setupNameTable(
        {"familyName": family, "styleName": style, "fullName": family, "psName": postscript}
    )
    lines = ("sTypoAscender", "sTypoDescender", "sTypoLineGap", "usWinAscent", "usWinDescent")
    copy.setupOS2(**{key: getattr(font.get("OS/2"), key, 0) for key in lines})
    copy.setupPost()
    return copy
