"""Figures as the files that journals take."""

import io
import re
import struct
import zlib
from collections.abc import Sequence

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from clinroc_jupyter._render.canvas import settings
from clinroc_jupyter._render.static import draw
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter.errors import RocError

OF_PIXELS = (".png", ".tif", ".tiff")
FORMATS = (*OF_PIXELS, ".pdf", ".svg", ".eps")

# Text stays text: TrueType fonts in PDF and EPS, and font names in SVG.
_EDITABLE = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "roc"}
_MOST_PIXELS = 250_000_000  # about 2 GB while the file is made
_STRIP = 16  # lines, which stay in the processor's cache
_SVG_FONTS = re.compile(r"""(<text [^>]*?font(?:-family:|:[^'"]*px) )('[^;"]*)""")


def figure_bytes(
    charts: Sequence[Chart], style: Style, suffix: str, *, lettered: bool = True
) -> bytes:
    """The file of one figure, in the format that ``suffix`` names."""
    suffix = suffix.lower()
    if suffix not in FORMATS:
        raise RocError("figure_format", suffix=suffix, formats=FORMATS)
    if suffix in OF_PIXELS:
        return picture_bytes(pixels(charts, style, lettered=lettered), style, suffix)
    with settings(_EDITABLE):
        figure = draw(charts, style, lettered=lettered, opaque=suffix == ".eps")
        return _svg(figure) if suffix == ".svg" else _with_fonts(figure, suffix)


def pixels(charts: Sequence[Chart], style: Style, *, lettered: bool = True) -> Image.Image:
    dpi = int(style.dpi)
    with settings():
        figure = draw(charts, style, lettered=lettered)
        width, height = (round(inches * dpi) for inches in figure.get_size_inches())
        if width * height > _MOST_PIXELS or height >= 2**16:
            raise RocError("figure_too_large", dpi=dpi, width=width, height=height)
        # matplotlib rounds the size down; the nearest pixel is closer to the width asked for.
        figure.set_size_inches((width + 0.01) / dpi, (height + 0.01) / dpi)
        figure.set_dpi(dpi)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    drawn = canvas.buffer_rgba()
    return Image.frombytes("RGB", (drawn.shape[1], drawn.shape[0]), drawn, "raw", "RGBX")


def picture_bytes(picture: Image.Image, style: Style, suffix: str) -> bytes:
    if suffix == ".png":
        return _png(picture, int(style.dpi))
    file = io.BytesIO()
    picture.save(file, "TIFF", dpi=(int(style.dpi),) * 2, compression="tiff_lzw")
    return file.getvalue()


def _png(picture: Image.Image, dpi: int) -> bytes:
    """Unfiltered. Pillow tries every filter, which takes twice as long and shrinks no plot."""
    width, height = picture.size
    packer, packed = zlib.compressobj(3), []
    for top in range(0, height, _STRIP):
        strip = picture.crop((0, top, width, min(top + _STRIP, height))).tobytes()
        lines = (strip[start : start + 3 * width] for start in range(0, len(strip), 3 * width))
        packed.append(packer.compress(b"\0" + b"\0".join(lines)))
    per_metre = round(dpi / 0.0254)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1),
        b"IDAT" + b"".join(packed) + packer.flush(),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )


def _with_fonts(figure: Figure, suffix: str) -> bytes:
    from clinroc_jupyter._render.embedding import embeddable

    file = io.BytesIO()
    with embeddable(figure):
        figure.savefig(file, format=suffix[1:])
    return file.getvalue()


def _svg(figure: Figure) -> bytes:
    file = io.StringIO()
    figure.savefig(file, format="svg", metadata={"Date": None})
    # An SVG only names its fonts, and the editor's computer has other ones than this.
    named = r"\1Arial, \2, 'Microsoft YaHei', 'PingFang SC', sans-serif"
    return _SVG_FONTS.sub(named, file.getvalue()).encode()
