import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.corpus.streams import shared_workspace, units
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus import blocks

LINES = [["red", "or", "blue"], ["green"]]

TABLES = {
    "commas": 'id,text\n1,"red, or blue"\n2,green\n',
    "semicolons": "id;text\r\n1;red, or blue\r\n2;green\r\n",
    "spaces": 'id, text\n1, "red, or blue"\n2, green\n',
    "a title": 'Colours,,\n\nid,Text,\n1,"red, or blue",\n,,\n2,green,\n',
    "a separator hint": "\ufeffsep=;\nid;text\n1;red or blue\n2;green",
    "a stray NUL": "id,text\n1,red or\0blue\n2,green\n",
    "a stray quote among empty rows": 'id\ttext\n1\t"red or blue\n\n2\tgreen\n\n',
    "one column": "text\nred, or blue\ngreen\n",
    "a repeated header": "id,text\n1,red or blue\nid,text\n2,green\n",
    "tabs with stray quotes": 'id\ttext\n1\t"red or blue\n2\tgreen"\n',
    "tabs from a spreadsheet": 'id\ttext\n1\t"red\nor ""blue"""\n2\tgreen\n'.encode("utf-16"),
    "an unnamed first column": "\ttext\n1\tred or blue\n2\tgreen\n",
    "json lines": '{"id": 1, "text": "red\\nor blue"}\n\n{"text": null}\n{"text": "gr\\u0065en"}',
}


@pytest.mark.parametrize("form", TABLES)
def test_each_record_is_a_line_of_its_text_field(read, form):
    assert units(read(TABLES[form], text_field="text")) == LINES


@shared_workspace
@given(
    st.lists(st.text('ab ,;"\n', max_size=12).map("x{}".format), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.permutations(["id", "text", "label"]),
)
def test_what_the_csv_module_writes_reads_back(read, texts, delimiter, columns):
    table = io.StringIO()
    writer = csv.DictWriter(table, columns, delimiter=delimiter)
    writer.writeheader()
    writer.writerows({"id": 1, "text": text, "label": "good"} for text in texts)
    stream = read(table.getvalue(), text_field="text", tokenizer="whitespace")
    assert units(stream) == [text.split() for text in texts]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_tabs_and_blank_lines_inside_a_quoted_cell_are_text(read, quoting):
    rows = [("id", "text"), (1, "a\tb"), (2, "c\n\n\td\ne"), (3, "f")]
    csv.writer(table := io.StringIO(), delimiter="\t", quoting=quoting).writerows(rows)
    assert units(read(table.getvalue(), text_field="text")) == [["a", "b"], ["c", "d", "e"], ["f"]]


def test_without_a_header_a_number_is_a_columns_place(read):
    assert units(read('"red, or blue",1\ngreen,0\n', text_field="1")) == LINES


def test_a_record_longer_than_a_block_stays_one_line(read, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 16)
    record = json.dumps({"text": "alpha beta " * 20}) + "\n"
    assert units(read(record * 2, text_field="text")) == [["alpha", "beta"] * 20] * 2


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "id,text\n1,red"), ("a.txt", '{ "text": "red"}'), ("a.json", '[\n {"text": "a"}]')],
)
def test_records_are_never_read_as_plain_text(read, name, content):
    with pytest.raises(WvtuiError, match="--text-field"):
        read(content, name)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,body\n1,red\n", "no column 'text'.*'id', 'body'"),
        ("id,text\n1,red\n2,red, or blue\n", "line 3 .*3 columns"),
        ('id,text\n1,red\n2,"never closed\n3,blue\n', "line 3"),
        ('{"text": "red"}\n{"body": "blue"}\n', "Line 2 .*fields are: body"),
        ('{"text": "red"}\n{"text": "bl', "Line 2 .*not one JSON object"),
        ('[{"text": "red"},\n{"text": "bl', "not valid JSON"),
        ('["red", "blue"]', "Leave out --text-field"),
    ],
)
def test_a_faulty_record_is_named(read, content, cause):
    with pytest.raises(WvtuiError, match=cause):
        read(content, text_field="text")
