"""A report in a notebook, at the prompt and in pandas."""

import sys

import pytest
from lxml import html

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.studies.report import Column, Report, Table, Values
from wvtui.render.notebook import as_frame, as_html, as_text


def report_of(*words):
    rows = [{"word": word, "lean": number / 3} for number, word in enumerate(words)]
    table = Table("words", "Near <i>", [Column("word"), Column("lean", ".2f")], rows)
    return Report([Values([Column("p_value", ".1f")], {"p_value": 0.51}), table], notes=["<u>\x1b"])


def test_html_holds_words_titles_and_notes_as_text():
    page = html.fromstring(as_html(report_of("<script>x</script>", "&amp;")))
    assert list(page.itertext()) == [
        *("p value", "0.5", "Near <i>", "word", "lean"),
        *("<script>x</script>", "0.00", "&amp;", "0.33", r"<u>\x1b"),
    ]


def test_text_is_aligned_also_with_wide_characters():
    assert as_text(report_of("国王", "a\n")).split("\n\n") == [
        "p value  0.5",
        "Near <i>\nword  lean\n国王  0.00\na\\n   0.33",
        r"<u>\x1b",
    ]


def test_a_long_table_shows_its_ends_and_its_length():
    text = as_text(report_of(*(f"w{number}" for number in range(5000))))
    assert "(5,000 rows)" in text and "w0 " in text and "w4999 " in text
    assert len(text.splitlines()) < 70


@pytest.mark.parametrize("word", ["=1+1", "nan", "a\udcff"], ids=range(3))
def test_a_frame_has_the_exact_words_and_values(word):
    report = report_of("a", word)
    assert as_frame(report, "words").to_dict("records") == report.parts[1].rows
    assert as_frame(report).to_dict("records") == [{"p_value": 0.51}]


def test_without_pandas_the_message_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(WvtuiError, match="pip install pandas"):
        as_frame(report_of("a"))
