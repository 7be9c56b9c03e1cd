"""Saved tables: clean data, in which a user's word stays text."""

import csv
import json
import os
import shutil
import stat
import subprocess
from pathlib import Path

import pandas
import pytest
from lxml import html
from markdown_it import MarkdownIt

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.studies.report import Column, In, Report, Table, Values
from wvtui.render.files import require_savable, save_report

NEAR = Table(
    "near",
    "Near",
    [
        Column("word"),
        Column("cosine", "+.2f", "cos"),
        Column("path"),
        Column("is_new"),
        Column("bar", shown=In.SCREEN),
    ],
    [
        {"word": "größe", "cosine": -1 / 3, "path": ["a", "b c"], "is_new": True, "bar": 1},
        {"word": "x", "cosine": float("nan"), "path": [], "is_new": False, "bar": 2},
    ],
)
SUMMARY = Values([Column("effect_size", ".1f"), Column("p")], {"effect_size": 1.25001, "p": None})
REPORT = Report([NEAR, SUMMARY], notes=["A note."])
AWKWARD = [
    *("[x]", "*a*", "a|b", "<b>x</b>", "&amp;", "_new_york_", "50%", r"\input{x}", "$x$", "#1"),
    *("~a~^b", '"q"', "it's", "a--b", "`c`", "[a](b)", "end\\", "a;=b", "a,b"),
]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, report=REPORT, part=None):
    save_report(report, Path(name), part)
    return Path(name).read_text("utf-8-sig")


def of_words(*words):
    return Report([Table("words", "Words", [Column("word")], [{"word": word} for word in words])])


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.TSV", "\t")])
def test_pandas_reads_the_values_at_full_precision(name, separator):
    notices = save_report(REPORT, Path(name))
    frame = pandas.read_csv(name, sep=separator)
    assert list(frame) == ["word", "cosine", "path", "is_new"]
    assert list(frame.iloc[0]) == ["größe", pytest.approx(-1 / 3, rel=1e-15), "a, b c", True]
    assert list(frame.cosine.isna()) == [False, True]
    assert notices == ["The file holds the table 'near'. Other tables: 'summary'."]


def test_a_part_is_chosen_by_its_name():
    assert save_report(REPORT, Path("a.tsv"), "summary") == []
    assert Path("a.tsv").read_text() == "effect_size\tp\n1.25001\t\n"
    assert "| effect size | 1.3 |" in saved("a.md", part="summary")
    assert json.loads(saved("a.json", part="near")) == {"near": REPORT.to_dict()["near"]}


def test_json_is_the_whole_report_with_the_exact_words():
    assert json.loads(saved("a.json")) == REPORT.to_dict()
    odd = of_words("=1+1", "a\udcff\x1b")
    assert json.loads(saved("a.json", odd))["words"] == odd.parts[0].rows


def test_a_table_without_rows_keeps_its_header():
    assert saved("a.tsv", of_words()) == "word\n"


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_a_spreadsheet_runs_no_word(name, separator):
    formulas = ["=SUM(A1)", "+1", "-ing", "@x", " =1", "'=1"]
    [notice] = save_report(of_words(*formulas, *AWKWARD, "a\n=1"), Path(name))
    rows = csv.reader(Path(name).read_text("utf-8-sig").splitlines(), delimiter=separator)
    assert [word for [word] in rows] == ["word", *(f"'{f}" for f in formulas), *AWKWARD, r"a\n=1"]
    assert "6 cell(s), such as =SUM(A1)" in notice


def test_the_notice_tells_how_pandas_keeps_the_word_null():
    [notice] = save_report(of_words("null", "nan"), Path("a.csv"))
    assert 'keep_default_na=False, na_values=[""]' in notice
    frame = pandas.read_csv("a.csv", keep_default_na=False, na_values=[""])
    assert list(frame.word) == ["null", "nan"]


def test_markdown_shows_the_words_as_they_are():
    page = html.fromstring(
        MarkdownIt("js-default", {"html": True}).render(saved("a.md", of_words(*AWKWARD)))
    )
    assert [(cell.text, len(cell)) for cell in page.iter("td")] == [(w, 0) for w in AWKWARD]


def test_markdown_and_latex_have_the_columns_formats():
    assert saved("a.md").splitlines()[:3] == [
        "| word | cos | path | is new |",
        "| :-- | --: | :-- | :-- |",
        "| größe | -0.33 | a, b c | yes |",
    ]
    assert saved("a.tex").splitlines()[1:6] == [
        r"\begin{tabular}{lrll}",
        r"\toprule",
        r"word & cos & path & is new \\",
        r"\midrule",
        r"größe & \ensuremath{-}0.33 & a, b c & yes \\",
    ]


def test_people_get_marks_and_floors_and_programs_the_values():
    columns = [
        Column("p", ".3f", floor=0.001, missing="n/a"),
        Column("wins", mark="*"),
        Column("empty"),
    ]
    rows = [{"p": 1e-9, "wins": True}, {"p": float("nan"), "wins": False}]
    report = Report([Table("tests", "Tests", columns, rows)])
    assert saved("a.md", report).splitlines()[2:] == [r"| &lt;0.001 | \* |", "| n/a |  |"]
    assert saved("a.tsv", report).splitlines()[1:] == ["1e-09\tTRUE\t", "\tFALSE\t"]


def test_latex_takes_no_word_for_a_command():
    lines = saved("a.tex", of_words("[x]", "*", r"\input{a_b}", "5%&")).splitlines()[5:9]
    assert lines == [r"{[}x{]} \\", r"{*} \\", r"\textbackslash{}input\{a\_b\} \\", r"5\%\& \\"]
    assert "XeLaTeX" in save_report(of_words("国王"), Path("a.tex"))[0]


@pytest.mark.slow
@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and poppler"
)
def test_pdflatex_sets_the_words_as_they_are():
    saved("table.tex", of_words(*AWKWARD))
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs}"
        r"\pagestyle{empty}\begin{document}\input{table}\end{document}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], text=True)
    assert text.split() == ["word", *AWKWARD]


@pytest.mark.parametrize(
    ("name", "part", "message"),
    [
        ("a.xlsx", None, r"ends in \.csv, \.tsv, \.json, \.md or \.tex"),
        ("a", None, r"figure's in \.svg, \.pdf or \.png"),
        ("a.csv", "far", "no table 'far'. Choose near or summary"),
        ("a.json", "far", "no table 'far'"),
        ("a.svg", None, "has no figure"),
        ("none/a.csv", None, "there is no folder none"),
        ("a" * 300 + ".csv", None, "Cannot write .* too long"),
    ],
    ids=range(7),
)
def test_a_refusal_leaves_no_file(name, part, message):
    with pytest.raises(WvtuiError, match=message):
        save_report(REPORT, Path(name), part)
    assert not list(Path().iterdir())


def test_a_folder_is_refused_before_any_work():
    Path("a.csv").mkdir()
    with pytest.raises(WvtuiError, match="it is a folder"):
        require_savable(Path("a.csv"))


def test_a_failed_write_leaves_the_old_file(monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    Path("a.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(WvtuiError, match=r"Cannot write a\.csv: No space left"):
        save_report(REPORT, Path("a.csv"))
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_a_new_file_follows_the_umask_and_a_link_stays_a_link():
    Path("link.tsv").symlink_to("a.tsv")
    before = os.umask(0o027)
    try:
        saved("link.tsv")
    finally:
        os.umask(before)
    assert Path("link.tsv").is_symlink()
    assert stat.S_IMODE(Path("a.tsv").stat().st_mode) == 0o640


def test_a_sign_alone_is_saved_as_it_is():
    signs = ["-", "--", "+", "=", "@", "'-"]
    assert save_report(of_words(*signs), Path("a.csv")) == []
    assert list(pandas.read_csv("a.csv").word) == signs


def test_markdown_spells_a_value_as_the_screen_does():
    table = Table("models", "", [Column("bytes", spell=lambda n: f"{n} B")], [{"bytes": 3}])
    assert "| 3 B |" in saved("a.md", Report([table]))
