import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
import reference
from matplotlib.font_manager import fontManager
from PIL import Image
from pypdf import PdfReader
from sample_charts import (
    AWKWARD,
    CHINESE,
    forest_chart,
    histogram_chart,
    need_chinese_font,
    roc_chart,
)

from clinroc_jupyter._export.figures import FORMATS, figure_bytes, picture_bytes
from clinroc_jupyter._render import fonts
from clinroc_jupyter._render.static import draw
from clinroc_jupyter._render.style import Style
from clinroc_jupyter.errors import RocError

ROC = [roc_chart(AWKWARD)]


def picture(content):
    return Image.open(io.BytesIO(content))


def ghostscript(content, path):
    if not shutil.which("gs"):
        reference.unavailable("Ghostscript is not installed")
    path.write_bytes(content)
    options = ["-q", "-dSAFER", "-dEPSCrop", "-r200", "-sDEVICE=png16m", "-o", "-"]
    return picture(subprocess.run(["gs", *options, path], capture_output=True, check=True).stdout)


@pytest.mark.parametrize(
    ("suffix", "style", "dpi", "millimetres"),
    [
        (".png", Style(), 600, 85),
        (".tif", Style(width="double", dpi=300), 300, 175),
        (".TIFF", Style(width=120.5, dpi=350), 350, 120.5),
    ],
)
def test_pixels_have_the_width_and_resolution_asked_for(suffix, style, dpi, millimetres):
    image = picture(figure_bytes(ROC, style, suffix))
    assert image.mode == "RGB"
    assert image.width == round(millimetres / 25.4 * dpi)
    assert [round(value) for value in image.info["dpi"]] == [dpi, dpi]
    assert image.info.get("compression") == (None if suffix == ".png" else "tiff_lzw")
    pixels = np.asarray(image)
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255
    assert pixels.min() == 0


def test_greyscale_has_no_colour():
    charts = [roc_chart("ABC", band=True), histogram_chart()]
    grey, coloured = (
        np.asarray(picture(figure_bytes(charts, Style(dpi=300, greyscale=flag), ".png")))
        for flag in (True, False)
    )
    assert np.ptp(grey, axis=2).max() == 0 < np.ptp(coloured, axis=2).max()


def test_pdf_has_editable_text_in_true_truetype_fonts():
    need_chinese_font()
    known = list(fontManager.ttflist)
    chart = roc_chart([*AWKWARD, "白蛋白"], labels=CHINESE)
    (page,) = PdfReader(io.BytesIO(figure_bytes([chart], Style(), ".pdf"))).pages
    assert float(page.mediabox.width) / 72 * 25.4 == pytest.approx(85)
    text = page.extract_text().replace(" ", "")
    for name in (*AWKWARD, "白蛋白", "灵敏度", "0.967 (0.950 to 0.978)"):
        assert name.replace(" ", "") in text
    embedded = list(page["/Resources"]["/Font"].values())
    assert len(embedded) == 2
    for font in embedded:
        descriptor = font["/DescendantFonts"][0]["/FontDescriptor"]
        assert descriptor["/FontFile2"].get_data()[:4] == b"\0\1\0\0"
    assert fontManager.ttflist == known


def test_svg_has_text_that_other_computers_can_set():
    root = ElementTree.fromstring(figure_bytes(ROC, Style(), ".svg"))
    assert float(root.get("width").removesuffix("pt")) / 72 * 25.4 == pytest.approx(85)
    texts = {text.text: text.get("style") for text in root.findall(".//{*}text")}
    for name in AWKWARD:
        assert re.search("Arial.*sans-serif", texts[f"{name}: 0.967 (0.950 to 0.978)"])


def test_eps_is_small_and_looks_like_the_translucent_pdf(tmp_path, caplog):
    need_chinese_font()
    charts = [roc_chart(["白蛋白", "B", "C"], labels=CHINESE, band=True), histogram_chart()]
    eps, pdf = (figure_bytes(charts, Style(), suffix) for suffix in (".eps", ".pdf"))
    assert eps.startswith(b"%!PS-Adobe-3.0 EPSF")
    assert b"/FontType 42" in eps
    assert len(eps) < 500_000
    assert "transparen" not in caplog.text
    a, b = ghostscript(eps, tmp_path / "a.eps"), ghostscript(pdf, tmp_path / "b.pdf")
    a, b = (np.asarray(image.resize((230, 110), Image.BOX), dtype=int) for image in (a, b))
    assert np.mean(np.abs(a - b).max(axis=2) > 25) < 0.01


def test_bold_letters_embed_from_a_font_with_postscript_outlines(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "LATIN", ("Nimbus Sans",))
    if fonts.families("A") != fonts.LATIN:
        pytest.skip("Nimbus Sans, which comes with Ghostscript, is not installed")
    charts = [histogram_chart(), histogram_chart()]
    lettered, bare = (
        np.asarray(
            ghostscript(figure_bytes(charts, Style(), ".eps", lettered=own), tmp_path / "a.eps")
        )
        for own in (True, False)
    )
    assert lettered[:40, :40].min() < 100 < bare[:20, :40].min()
    (page,) = PdfReader(io.BytesIO(figure_bytes(charts, Style(), ".pdf"))).pages
    embedded = [font["/DescendantFonts"][0] for font in page["/Resources"]["/Font"].values()]
    assert any("Bold" in font["/BaseFont"] for font in embedded)
    assert {font["/FontDescriptor"]["/FontFile2"].get_data()[:4] for font in embedded} == {
        b"\0\1\0\0"
    }


@pytest.mark.parametrize("chart", [histogram_chart(), roc_chart("ABCDEF", band=True)])
def test_opaque_fills_mix_as_translucent_ones_do(chart):
    def pixels(opaque):
        file = io.BytesIO()
        draw([chart], Style(dpi=300), opaque=opaque).savefig(file)
        return np.asarray(Image.open(file), dtype=int)

    # Edges are smoothed differently; a missing overlap would differ by 20 or more.
    assert np.mean(np.abs(pixels(True) - pixels(False)).max(axis=2) > 10) < 0.004


@pytest.mark.parametrize("suffix", FORMATS)
def test_settings_are_left_as_found(suffix):
    before = dict(matplotlib.rcParams.copy())
    assert figure_bytes([histogram_chart()], Style(dpi=300), suffix)
    assert dict(matplotlib.rcParams.copy()) == before


def test_an_unknown_format_or_an_enormous_picture_is_refused():
    with pytest.raises(RocError, match=r"\.png, \.tif"):
        figure_bytes(ROC, Style(), ".jpg")
    with pytest.raises(RocError, match="lower dpi"):
        figure_bytes([forest_chart("x" * 90)], Style(width=300, dpi=1200), ".png")


def test_a_png_has_every_pixel_and_the_resolution():
    noise = np.random.default_rng(0).integers(256, size=(37, 7, 3), dtype=np.uint8)
    file = picture_bytes(Image.fromarray(noise), Style(dpi=300), ".png")
    Image.open(io.BytesIO(file)).verify()
    read = Image.open(io.BytesIO(file))
    assert np.array_equal(read, noise)
    assert read.info["dpi"] == pytest.approx((300, 300), abs=0.01)
