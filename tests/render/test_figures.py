"""Saved figures: what they show, and that they are the same for everybody."""

import os
import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from lxml import etree
from matplotlib import font_manager

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.studies.report import Column, Dots, Lines, Report, Scale, Scatter, Table
from wvtui.render.figures import as_image, draw
from wvtui.render.files import save_report
from wvtui.render.fonts import choose_fonts

LEAN = Scale("Lean", negative="man", positive="woman", reach=0.5)


def table(**columns):
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return Table("words", "Words", [], rows)


def axis(*words):
    leans = np.linspace(-0.1, 0.2, len(words)).tolist()
    return Dots("axis", table(word=words, lean=leans), "word", "lean", LEAN, is_sorted=True)


def word_map(count, **fields):
    x, y = np.random.default_rng(0).normal(size=(2, count)).tolist()
    words = table(word=[f"word{number}" for number in range(count)], x=x, y=y)
    return Scatter("map", words, "x", "y", Scale("PC 1"), Scale("PC 2"), "word", **fields)


def texts(artists):
    return [artist.get_text() for artist in artists if artist.get_text()]


def test_a_signed_scale_names_its_sides_around_zero():
    [axes] = draw(axis("pilot", "nurse")).axes
    assert texts(axes.get_yticklabels()) == ["nurse", "pilot"]
    assert list(axes.lines[0].get_xydata()[0]) == [0.2, 0]
    assert (axes.get_title("left"), axes.get_title("right")) == ("← man", "woman →")
    assert axes.get_xlim() == (-0.5, 0.5)
    assert list(axes.lines[-1].get_xdata()) == [0, 0]


def test_groups_share_a_line_and_differ_in_grey():
    scores = table(
        test=["MEN", "MEN"], model=["_a", "b"], score=[0.5, 0.6], low=[0.4, 0.55], high=[0.7, 0.65]
    )
    figure = Dots("rank", scores, "test", "score", Scale("Score"), "low", "high", "model")
    page = draw(replace(figure, group_names={"b": "B"}))
    [axes] = page.axes
    assert texts(axes.get_yticklabels()) == ["MEN"]
    spans = [list(bars.get_segments()[0][:, 0]) for bars in axes.collections]
    assert spans == [[0.4, 0.7], [0.55, 0.65]]
    assert texts(page.legends[0].texts) == ["_a", "B"]
    assert axes.lines[0].get_marker() != axes.lines[1].get_marker()


def test_a_baseline_is_joined_to_its_value_and_named():
    shifts = table(word=["a"], shift=[0.9], usual=[0.5])
    usual = Column("usual", title="usual for its frequency")
    page = draw(Dots("shifts", shifts, "word", "shift", Scale("Distance"), baseline=usual))
    assert page.axes[0].collections[-1].get_segments()[0].tolist() == [[0.5, 0], [0.9, 0]]
    assert texts(page.legends[0].texts) == ["shift", "usual for its frequency"]


def test_a_long_list_shows_its_ends_and_says_so():
    with pytest.warns(UserWarning, match="the first 20 and the last 20 of 5,000 rows"):
        [axes] = draw(axis(*(f"w{number}" for number in range(5000)))).axes
    labels = texts(axes.get_yticklabels())
    assert (labels[0], labels[20], labels[-1]) == ("w4999", "(4,960 more)", "w0")


def test_two_panels_share_a_scale_that_holds_every_value(monkeypatch):
    monkeypatch.setattr("wvtui.render.figures._ROWS_IN_PANEL", 4)
    leans = table(word=[f"w{number}" for number in range(7)], lean=[0.9, *[0.1] * 6])
    panels = draw(Dots("axis", leans, "word", "lean", LEAN)).axes
    assert [len(axes.get_yticks()) for axes in panels] == [4, 3]
    assert all(axes.get_xlim()[1] > 0.9 for axes in panels)


def test_a_very_full_map_labels_the_query_and_the_first_rows(monkeypatch):
    monkeypatch.setattr("wvtui.render.figures._MOST_LABELS", 6)
    with pytest.warns(UserWarning, match="997 of 1,000 points have no label.*: word2, word3"):
        [axes] = draw(word_map(1000, emphasised=[999])).axes
    assert sorted(texts(axes.texts)) == ["word0", "word1", "word999"]


def test_a_map_has_one_unit_and_labels_that_do_not_overlap():
    [axes] = draw(word_map(20, emphasised=[3], arrows=[(0, 1)])).axes
    labels = [text for text in axes.texts if text.get_text()]
    assert sorted(texts(labels)) == sorted(f"word{number}" for number in range(20))
    boxes = [label.get_window_extent() for label in labels]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert texts(label for label in labels if label.get_weight() == "bold") == ["word3"]
    across, up = np.diff(axes.transData.transform([(0, 0), (1, 1)]), axis=0)[0]
    assert across == pytest.approx(up)
    [arrow] = set(axes.texts) - set(labels)
    assert np.allclose([arrow.xyann, arrow.xy], axes.lines[0].get_xydata()[:2])


def test_points_without_room_for_a_label_are_counted(monkeypatch):
    monkeypatch.setattr("wvtui.render.figures._MAP_WIDTHS", {3.3: 100})
    same = replace(word_map(1), table=table(word=["a long label"] * 15, x=[0] * 15, y=[0] * 15))
    with pytest.warns(UserWarning, match="of 15 points have no label") as caught:
        [axes] = draw(same).axes
    assert str(caught[0].message).startswith(f"{15 - len(axes.texts)} of")


def test_a_log_scale_has_plain_labels_and_tells_what_it_cannot_show():
    counts = table(rank=[1, 10, 100, 1000], count=[20_000, 900, 30, 0])
    zipf = Lines("zipf", counts, "rank", "count", *[Scale("", is_log=True)] * 2)
    with pytest.warns(UserWarning, match=r"1 row\(s\) have no value"):
        [axes] = draw(zipf).axes
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    assert {"100", "1k", "10k"} <= set(texts(axes.get_yticklabels()))


def test_a_line_over_words_keeps_their_order():
    path = table(model=["old", "new"], lean=[0.1, 0.3], low=[0, 0.2], high=[0.2, 0.4])
    [axes] = draw(Lines("path", path, "model", "lean", Scale(""), LEAN, None, "low", "high")).axes
    assert texts(axes.get_xticklabels()) == ["old", "new"]
    assert axes.lines[0].get_xydata().tolist() == [[0, 0.1], [1, 0.3]]
    assert [list(bar[:, 1]) for bar in axes.collections[0].get_segments()] == [[0, 0.2], [0.2, 0.4]]
    assert texts(axes.texts) == ["← man", "woman →"]


def test_svg_holds_the_words_as_text():
    image, notices = as_image(axis("$x^2$", r"$\bad{$", "<b>&", "مرحبا", "a\x1b\udcff"), "svg")
    words = {text.text for text in etree.fromstring(image).iter("{*}text")}
    assert {"$x^2$", r"$\bad{$", "<b>&", "مرحبا", r"a\x1b\xff"} <= words
    assert notices == []


def test_a_missing_font_is_reported_and_an_installed_one_is_used(monkeypatch, tmp_path):
    (tmp_path / "damaged.ttf").write_text("no font")
    installed = [str(tmp_path / "damaged.ttf")]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)
    [notice] = as_image(axis("a", "𝒜"), "png")[1]
    assert "1 word(s), such as '𝒜'" in notice
    installed.append(f"{matplotlib.get_data_path()}/fonts/ttf/STIXGeneralItalic.ttf")
    fonts = choose_fonts(["a", "𝒜"])
    assert (fonts.families, fonts.notices) == (["DejaVu Sans", "STIXGeneral"], [])


def test_a_figure_is_chosen_by_name_and_one_without_values_is_refused(tmp_path):
    empty = replace(axis("a"), name="empty", table=table(word=["a"], lean=[None]))
    report = Report([], [axis("a"), empty])
    for part, message in (("empty", "no values to draw"), ("map", "Choose axis or empty")):
        with pytest.raises(WvtuiError, match=message):
            save_report(report, tmp_path / "a.pdf", part)
    assert not list(tmp_path.iterdir())
    assert "Other figures: 'empty'" in save_report(report, tmp_path / "a.pdf")[0]
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_the_bytes_are_the_same_and_nothing_is_printed_whatever_the_users_settings(tmp_path):
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nfont.size: 30\nno.such.key: 1\n")
    script = """
import pickle, sys
from pathlib import Path
from wvtui.render.files import save_report
assert "matplotlib" not in sys.modules
report = pickle.load(sys.stdin.buffer)
for ending in ("svg", "pdf", "png"):
    save_report(report, Path(f"a.{ending}"))
assert "matplotlib.pyplot" not in sys.modules
"""
    figure = word_map(3, arrows=[(0, 1)])
    settings = {
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "MPLCONFIGDIR": str(tmp_path / "matplotlibrc" / "unwritable"),
        "MPL_IGNORE_SYSTEM_FONTS": "1",  # listing them anew would take seconds
        "MPLBACKEND": "not-installed",
    }
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=pickle.dumps(Report([], [figure])),
        capture_output=True,
        cwd=tmp_path,
        env=os.environ | settings,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    with matplotlib.rc_context({"font.size": 3}):
        for ending in ("svg", "pdf", "png"):
            assert (tmp_path / f"a.{ending}").read_bytes() == as_image(figure, ending)[0]
        assert matplotlib.rcParams["font.size"] == 3
