from io import BytesIO

import matplotlib
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.font_manager import fontManager
from matplotlib.image import imread
from reporting.synthetic import make_run
from scipy import ndimage

from simulator.reporting import page
from simulator.reporting.chart import Chart

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def system_fonts(tmp_path, monkeypatch):
    """A machine whose fonts are in this folder, where matplotlib found none on its first use."""
    folder = tmp_path / "fonts"
    folder.mkdir()
    bundled = [font for font in fontManager.ttflist if font.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(fontManager, "ttflist", bundled)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(file) for file in folder.iterdir()])
    yield folder
    fontManager._findfont_cached.cache_clear()


def install(folder, family, letters, weight=400):
    """A font that draws each of the letters as a solid square."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 900), (900, 900), (900, 0)):
        pen.lineTo(corner)
    pen.closePath()
    font, glyphs = FontBuilder(1000), {".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()}
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(letter): "square" for letter in letters})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family.replace(" ", "")})
    font.setupOS2(usWeightClass=weight)
    font.setupPost()
    font.save(file := folder / f"{family}.ttf")
    return file


def chart(words, name="chart"):
    """It has the words in its bold title, a tick and its legend."""

    def draw(sheet):
        [axes] = sheet.panels([""], {words: {}}, height=1)
        axes.plot([0], [0], marker="o", markersize=0)
        axes.set_xticks([0], [words])

    return Chart(name, words, "", "", draw)


def squares(words, folder):
    """How many solid squares the chart's PNG shows."""
    chart(words).save(folder)
    dark = imread(folder / "chart.png")[..., :3].max(axis=2) < 0.6
    return ndimage.label(ndimage.binary_erosion(dark, np.ones((12, 12))))[1]


@pytest.mark.parametrize(
    ("family", "words", "weight"),
    [
        ("Noto Sans CJK SC", "长视", 400),
        ("Hiragino Sans GB", "长视", 300),
        ("Malgun Gothic", "목록", 400),
        ("A font of any name", "ทด", 400),
    ],
)
def test_a_font_installed_after_matplotlibs_first_use_is_drawn(
    system_fonts, tmp_path, caplog, family, words, weight
):
    install(system_fonts, family, words, weight)
    assert squares(words, tmp_path) == 6
    assert not caplog.messages


def test_each_script_gets_a_font_and_the_usual_ones_come_first(system_fonts, caplog):
    for family, letters in {"A brush": "长", "Microsoft YaHei": "长", "Thai": "ท", "Unneeded": "목"}.items():
        install(system_fonts, family, letters)
    figure = chart("长 ท").figure()
    figure.savefig(BytesIO(), format="png")
    assert figure.texts[0].get_fontfamily() == ["DejaVu Sans", "Microsoft YaHei", "Thai", "sans-serif"]
    assert not caplog.messages


def test_fonts_that_are_damaged_gone_or_only_boxes_are_passed_over(system_fonts):
    for family in ("Noto Sans CJK SC", "SimHei"):
        fontManager.addfont(install(system_fonts, family, "长"))
    (system_fonts / "Noto Sans CJK SC.ttf").unlink()
    for name in ("SimHei.ttf", "new.ttf"):
        (system_fonts / name).write_bytes(b"no font")
    for family in ("LastResort", "Sound"):
        install(system_fonts, family, "长")
    assert chart("长").figure().texts[0].get_fontfamily() == ["DejaVu Sans", "Sound", "sans-serif"]


def test_with_no_font_a_report_names_the_cure_once_and_the_cure_works(
    system_fonts, tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr(page, "charts_of", lambda run: [chart("长", "one"), chart("视 é", "other")])
    run = make_run(days=1, replicates=1)
    page.write_report(run, tmp_path)
    [message] = caplog.messages
    assert message.startswith("No installed font has 视 长, so") and "apt install fonts-noto-cjk" in message
    assert squares("长视", tmp_path) == 0

    install(system_fonts, "Noto Sans CJK SC", "长视")
    page.write_report(run, tmp_path)
    assert caplog.messages == [message] and squares("长视", tmp_path) == 6


def test_a_page_tells_of_charts_that_another_process_drew(tmp_path, caplog):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/chart.svg").write_text("<svg><text>长</text></svg>", encoding="utf-8")
    page.write_page(make_run(days=1, replicates=1), [chart("长")], tmp_path)
    assert [message[:24] for message in caplog.messages] == ["No installed font has 长,"]


def test_with_no_font_a_notebook_hears_of_it_once(caplog, monkeypatch):
    monkeypatch.setattr("simulator.reporting.fonts._told", False)
    for words in ("长", "视", "क"):
        chart(words).figure().savefig(BytesIO(), format="png")
    assert [message[:24] for message in caplog.messages] == ["No installed font has 长,"]


def test_letters_that_the_main_font_has_start_no_search(monkeypatch, caplog):
    monkeypatch.delattr(font_manager, "findSystemFonts")
    assert chart("Größe −5% λ Ж…").figure().texts[0].get_fontfamily() == ["DejaVu Sans", "sans-serif"]
    assert not caplog.messages
