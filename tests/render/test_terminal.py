"""One report as a pipe gets it, and as a person at a terminal sees it."""

import pytest

from wvtui.engine.studies.report import Column, Concordance, Dots, In, Report, Scale, Table, Values
from wvtui.render.terminal import print_report

WORD, VALUE = Column("word", last=True), Column("value", "+.1f", missing="n/a")
ROWS = [{"word": "[b]up\x1b", "value": 1.0}, {"word": "down", "value": -0.5}]


@pytest.fixture
def shown(capsys, monkeypatch):
    def show(report, width=80):
        monkeypatch.setenv("COLUMNS", str(width))
        print_report(report, as_screen=True)
        return [line.rstrip() for line in capsys.readouterr().out.splitlines()]

    return show


def with_dots(table, scale, **fields):
    return Report([table], [Dots("dots", table, "word", "value", scale, **fields)])


def test_a_pipe_gets_plain_cells_and_remarks_go_to_standard_error(capsys):
    rows = [{"word": "a\tb", "value": 1 / 3, "star": True}, {"word": ["c", "d"], "value": None}]
    columns = [WORD, VALUE, Column("star", mark="*", shown=~In.PIPE)]
    table = Table("t", "Title", columns, rows, caption="Verdict.", dimmed=ROWS)
    values = Values([Column("texts", ",", "Heading"), Column("absent")], {"texts": 1000})
    print_report(Report([table, values], notes=["Note."]))
    assert capsys.readouterr() == ("a\\tb\t0.333333\nc d\tn/a\ntexts\t1000\n", "Verdict.\nNote.\n")


def test_a_signed_scale_names_its_sides_and_words_stay_text(shown):
    table = Table("t", "Lean", [WORD, VALUE], ROWS)
    _, title, _, _, first, second = shown(with_dots(table, Scale("", "he", "she"), is_sorted=True))
    assert "he (−) ← → (+) she" in title
    assert first.split() == ["-0.5", "█" * 6 + "│", "down"]
    assert second.split() == ["+1.0", "│" + "█" * 12, "[b]up\\x1b"]


def test_intervals_share_one_scale_and_a_row_without_one_stays_blank(shown):
    rows = [
        {"word": "a", "value": 0.75, "low": 0.5, "high": 1.0},
        {"word": "b", "value": 0.25, "low": 0.0, "high": 0.5},
        {"word": "c", "value": None, "low": None, "high": None},
    ]
    table = Table("t", "", [WORD, VALUE], rows)
    *_, a, b, c = shown(with_dots(table, Scale(""), low="low", high="high"))
    assert "├─────●─────┤" in a and a.index("├") == b.index("┤")
    assert c.split() == ["n/a", "c"]


def test_bars_give_way_on_a_narrow_terminal(shown):
    report = with_dots(Table("t", "", [WORD, VALUE], ROWS), Scale(""))
    assert "█" in shown(report, 30)[-2]
    assert shown(report, 22)[-2].split() == ["+1.0", "[b]up\\x1b"]


def test_rows_that_were_set_aside_come_first_with_the_reason(shown):
    table = Table("t", "", [WORD, VALUE], ROWS[:1], dimmed=ROWS[1:], dimmed_because="in the query")
    assert shown(Report([table]))[-2].endswith("down  (in the query)")


def test_a_concordance_keeps_its_word_in_view(shown):
    text = [Column("before"), Column("word"), Column("after")]
    rows = [{"value": 1.0, "before": "a " * n, "word": "w", "after": " z" * 90} for n in (1, 90)]
    *_, short, long = shown(Report([Concordance("t", "", text, rows)]), 40)
    assert short.index("[w]") == long.index("[w]") and len(long) <= 40
    lines = shown(Report([Concordance("t", "", [VALUE, *text], rows)]), 40)
    assert len(lines) == 4 and "[w]" in lines[-1] and lines[-1].count("…") == 2
