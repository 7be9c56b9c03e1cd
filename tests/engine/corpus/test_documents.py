"""A corpus's documents: their ids and fields, and the streams that keep a part of them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.corpus.streams import shared_workspace, stream_of, units
from tests.support import real_data, wvtui, wvtui_json
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.corpus import blocks, stream_writer, views
from wvtui.engine.corpus.documents import Documents, Group

TABLE = """id,year,party,day,text
a,1850.0,Whig,1850-12-02,one two
b,1900.0,"Democratic, Southern",1900-01-31,three
c,1950.0,whig,1950-06-01,
d,,Federalist,NA,four five six
e,2000.0,Whig,2000-01-01 10:00,seven
"""


def by_document(stream):
    documents = Documents(stream)
    tokens = {own_id: [] for own_id in documents.ids()}
    for own_id, line in zip(documents.line_ids(), units(stream), strict=True):
        tokens[own_id] += line
    return {own_id: " ".join(words) for own_id, words in tokens.items()}


def test_a_single_text_has_its_lines_for_documents(read):
    assert by_document(read("a b\n\n!\nc\n")) == {"1": "a b", "2": "", "3": "", "4": "c"}
    assert by_document(read("a\nb\n\n\nc", unit="paragraph")) == {"1": "a b", "2": "c"}
    assert by_document(read("a\nb", "whole.txt", unit="file")) == {"whole.txt": "a b"}


def test_several_files_are_a_document_each_and_rows_say_their_file(write, tmp_path):
    for name, text in {"a.txt": "one\ntwo", "b.txt": "", "sub/c.txt": "\nthree\n"}.items():
        write(text, f"corpus/{name}")
    stream = stream_of(tmp_path / "corpus")
    assert by_document(stream) == {"a.txt": "one two", "b.txt": "", "sub/c.txt": "three"}
    assert Documents(stream).line_numbers.tolist() == [1, 2, 4]
    tables = write("text,n\nx,1\n", "x.csv"), write("m,text\n1,y\n2,z\n", "y.csv")
    stream = stream_of(*tables, text_field="text")
    assert by_document(stream) == {"x.csv:1": "x", "y.csv:1": "y", "y.csv:2": "z"}
    assert Documents(stream).values("m") == ["", "1", "2"]


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("party=Whig", "ace"),
        ("PARTY = whig, Federalist", "acde"),
        ("party!=Whig", "bd"),
        ("party=Democratic, Southern", "b"),
        ('party="Democratic, Southern",Federalist', "bd"),
        ("year>=1900", "bce"),
        ("year<1900", "a"),
        ("year=1900", "b"),
        ("year=", "d"),
        (["year>1850", "party=Whig"], "ce"),
        ("day<=1900; day>1850-12-01", "ab"),
        ("id=a,e", "ae"),
    ],
)
def test_a_filter_keeps_the_documents_for_which_all_conditions_hold(read, where, ids):
    whole = by_document(read(TABLE, text_field="text", id_field="id"))
    stream = read(TABLE, text_field="text", id_field="id", where=where)
    assert by_document(stream) == {own_id: whole[own_id] for own_id in ids}


@pytest.mark.parametrize(
    ("where", "error", "cause"),
    [
        ("party=Whig,Tory", WvtuiError, "No document has 'Tory' in party. Its values: 'Whig'"),
        ("decade=1", WvtuiError, "no field 'decade'. The fields are: id, year, party, day"),
        ("year>3000", WvtuiError, "No document with any words"),
        ("party>1", WvtuiError, "Cannot tell whether party>1 holds for 'Whig'"),
        ("year", UsageError, "a shell needs those quotes"),
        ("day>1/2/1900", UsageError, "one number or one date"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_explained(read, where, error, cause):
    with pytest.raises(error, match=cause):
        read(TABLE, text_field="text", where=where)


@pytest.mark.parametrize("where", ["date>=2005", "created_utc>2004-12-31", "tags=a"])
def test_dates_as_numbers_and_lists_are_filtered_by_their_meaning(read, where):
    records = [(946684800000, 946684800, ["b"]), (1262304000000, 1262304000, ["b", "a"])]
    rows = [dict(zip(("date", "created_utc", "tags"), r, strict=True), text="x") for r in records]
    assert by_document(read(json.dumps(rows), text_field="text", where=where)) == {"2": "x"}


def test_filtering_does_not_read_the_text_again(read, monkeypatch):
    whole = read(TABLE, text_field="text")
    monkeypatch.setattr(stream_writer, "write_stream", lambda *_: pytest.fail("read again"))
    part = read(TABLE, text_field="text", where="year>=1900", phrases=True, max_words=1)
    assert by_document(part) == {"2": "three", "3": "", "5": ""}
    assert Documents(whole).groups("party")[0] == Group("Whig", 2, 3)


@shared_workspace
@given(
    st.lists(st.tuples(st.sampled_from("xy"), st.lists(st.sampled_from("abcde!"))), max_size=12),
    st.integers(1, 30),
    st.integers(1, 6),
)
def test_a_view_equals_the_plain_selection_wherever_blocks_end(
    read, monkeypatch, rows, block, most
):
    monkeypatch.setattr(blocks, "BLOCK", block)
    monkeypatch.setattr(views, "_BLOCK", block)
    rows = [("x", ["a"]), *rows]
    table = f"g,text,b{block}\n" + "".join(f"{group},{' '.join(line)},\n" for group, line in rows)
    frequent = read(table, text_field="text", where="g=x").words.between(0, most)
    assert by_document(read(table, text_field="text", where="g=x", max_words=most)) == {
        str(number): " ".join(word for word in line if word in frequent)
        for number, (group, line) in enumerate(rows, 1)
        if group == "x"
    }


def test_a_trial_keeps_only_the_documents_that_it_has_begun(read):
    stream = read(TABLE, text_field="text", id_field="id", max_tokens=4)
    assert by_document(stream) == {"a": "one two", "b": "three", "c": "", "d": "four"}


def test_repeated_ids_and_a_second_text_column_are_named(read):
    stream = read(f"id,text,more\n1,a,{'b ' * 600}\n1,c,d\n", text_field="text", id_field="id")
    assert Documents(stream).fields == []
    assert "1 document(s) have the same id" in stream.notices[0] and "more" in stream.notices[1]


@pytest.mark.parametrize("naming", ["{}.txt", "{}", "C:\\texts\\{}.txt", "corpus/{}.TXT"])
def test_metadata_joins_on_the_files_name(write, tmp_path, naming):
    for name in "abc":
        write(f"text {name}", f"corpus/{name}.txt")
    rows = "".join(f"{n};k{n};{naming.format(name)}\n" for n, name in enumerate("bax", 1900))
    options = {"metadata": write(f"year;key;file\n{rows}", "corpus/about.csv")}
    stream = stream_of(tmp_path / "corpus", **options)
    assert Documents(stream).values("year") == ["1901", "1900", ""]
    assert "no row for c.txt" in stream.notices[0] and "not there" in stream.notices[1]
    chosen = stream_of(tmp_path / "corpus", id_field="key", where="year>1900", **options)
    assert by_document(chosen) == {"k1901": "text a"}


@pytest.mark.parametrize(
    ("table", "cause"),
    [("file,year\nz.txt,1\n", "No column .* names"), ("file,year\na,1\na.txt,2\n", "both about")],
)
def test_metadata_that_does_not_fit_is_explained(write, tmp_path, table, cause):
    write("text", "corpus/a.txt")
    with pytest.raises(WvtuiError, match=cause):
        stream_of(tmp_path / "corpus", metadata=write(table, "about.csv"))


def test_the_commands(write):
    arguments = (write(TABLE, "t.csv"), "--text-field", "text", "--id-field", "id")
    found = wvtui_json("stats", *arguments, "--where", "year>=1900", "--where", "party=Whig")
    assert (found["documents"], found["tokens"]) == (2, 1)
    assert found["fields"][0] == {"name": "year", "distinct": 2}
    wvtui("train", *arguments, "--where", "year<1900", "--name", "m", "--min-count", 1)
    assert wvtui_json("info", "m")["words"] == 2


@pytest.mark.slow
def test_the_addresses_since_1900_are_those_that_pandas_picks(read):
    import pandas

    frame = pandas.read_csv(path := real_data("corpora/sotu.csv.gz")).query("year >= 1900")
    stream = stream_of(path, text_field="text", id_field="id", where="year>=1900")
    assert Documents(stream).ids() == list(frame.id)
    assert units(stream) == units(read("\n".join(frame.text.str.replace("\n", " "))))
