"""One table, saved in every way, is the same to each of the things that read tables."""

import csv
import io

import numpy as np
import pytest

from tests.engine.corpus.streams import stream_of, units
from tests.engine.io.saving import PACKINGS, TABLE_FORMS, by_pandas, zipped
from tests.engine.vectors.files import imported, saved, words_of
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.documents import Documents
from wvtui.engine.corpus.table_preview import preview_table
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.evaluation.labelled import read_labelled
from wvtui.engine.io.word_lists import word_list

every_form = pytest.mark.parametrize("save", TABLE_FORMS.values(), ids=list(TABLE_FORMS))

SPEECHES = [
    ("a1", 'Grün, "rot"; blau\n\nund gelb', 1900, "up"),
    ("a2", "", 1950, "down"),
    ("a3", '"Yes" | no', 1950, "up"),
    ("a4", "one more", 2000, "down"),
]
NAMES = ["id", "text", "year", "label"]


@every_form
def test_a_corpus(save):
    stream = stream_of(saved(save(NAMES, SPEECHES)), text_field="text", id_field="id")
    assert units(stream) == [["grün", "rot", "blau", "und", "gelb"], ["yes", "no"], ["one", "more"]]
    documents = Documents(stream)
    assert documents.ids() == ["a1", "a2", "a3", "a4"]
    assert documents.line_numbers.tolist() == [1, 3, 4]
    assert [(field.name, field.distinct) for field in documents.fields] == [
        ("year", 3),
        ("label", 2),
    ]
    assert documents.values("year") == ["1900", "1950", "1950", "2000"]


@every_form
def test_a_table_is_never_taken_for_plain_text(save):
    with pytest.raises(WvtuiError, match=r"'id', 'text', 'year'.*--text-field"):
        stream_of(saved(save(NAMES, SPEECHES), "piped"))


@every_form
def test_labelled_texts(save):
    found = read_labelled(str(saved(save(NAMES, SPEECHES))))
    assert list(zip(found.texts, found.labels, strict=True)) == [(r[1], r[3]) for r in SPEECHES]


@every_form
@pytest.mark.parametrize("names", [["word"], ["word", "count"], ["Beruf", "n"], ["term", "kind"]])
def test_a_word_list(save, names):
    words = ["grün", "new york", "blue"]
    other = "colour" if "kind" in names else 12
    path = saved(save(names, [(word, other)[: len(names)] for word in words]), "list.csv")
    assert word_list(str(path)).words == words


@every_form
@pytest.mark.parametrize("names", [["word", "V1", "V2", "V3"], ["token", "0", "1", "2"]])
def test_vectors(save, names):
    rows = [("grün", 0.5, -1.25, 3.0), ("new york", 0.125, 0.0, -2.5), ("1990", 1.5, 2.0, 3.5)]
    model = imported(save(names, rows))
    assert words_of(model) == ["grün", "new york", "1990"]
    assert np.array_equal(model.vectors, [row[1:] for row in rows])


@pytest.mark.parametrize("form", ["xlsx", "parquet", "json records"])
@pytest.mark.parametrize("packing", ["gz", "zip", "tar.gz"])
def test_a_packed_table(form, packing):
    content = PACKINGS[packing](TABLE_FORMS[form](NAMES, SPEECHES))
    assert stream_of(saved(content), text_field="text").tokens == 9


def test_a_merged_cell_counts_in_all_its_rows(tmp_path):
    import pandas

    frame = pandas.DataFrame(sorted(SPEECHES, key=lambda row: row[3]), columns=NAMES)
    frame.set_index(["label", "id"]).to_excel(path := tmp_path / "groups.xlsx", startcol=1)
    assert Documents(stream_of(path, text_field="text")).values("label") == [
        "down",
        "down",
        "up",
        "up",
    ]


def test_the_sheet_with_the_column_is_read_and_the_others_are_named(tmp_path):
    import pandas

    with pandas.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pandas.DataFrame({"about": ["codes"]}).to_excel(book, sheet_name="Notes")
        data = {"text": ["a b"], "day": pandas.to_datetime(["1999-12-31"])}
        pandas.DataFrame(data).to_excel(book, sheet_name="Data", index=False)
    stream = stream_of(path, text_field="text")
    assert Documents(stream).values("day") == ["1999-12-31"]
    assert stream.notices == ["Read the sheet 'Data' of book.xlsx, and not 'Notes'."]
    with pytest.raises(WvtuiError, match="formatted document"):
        word_list(str(saved(zipped({"[Content_Types].xml": "", "word/document.xml": ""}))))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", ",0\n0,math\n1,algebra\n2,geometry\n", ["math", "algebra", "geometry"]),
        ("a.csv", "0\nmath\nalgebra\n", ["math", "algebra"]),
        ("a.csv", '"x"\n"math"\n"algebra"\n', ["math", "algebra"]),
        ("a.txt", "nurse\t12\ndoctor\t7\n", ["nurse", "doctor"]),
        (
            "a.csv",
            "Jobs,Figures\nword,count\nnurse,12\ndoctor,NA\npilot,7\n",
            ["nurse", "doctor", "pilot"],
        ),
        ("a.txt", "nurse 12\ndoctor 7\n", ["nurse", "doctor"]),
        ("a.txt", "1. nurse\n2. new york\n3. pilot\n", ["nurse", "new york", "pilot"]),
        ("a.txt", "term\nsemester\nschool\n", ["term", "semester", "school"]),
        ("a.txt", "Terms:\nsemester\nschool\n", ["semester", "school"]),
        ("a.txt", "['nurse', 'new york']\n", ["nurse", "new york"]),
        ("a.txt", "1900\n1950\n", ["1900", "1950"]),
        ("a.txt", "apollo 11\nroute 66\nmoon\n", ["apollo 11", "route 66", "moon"]),
        ("a.txt", "a, b, 1984\nc, d\n", ["a", "b", "1984", "c", "d"]),
    ],
)
def test_a_lists_index_counts_and_heading_are_no_words(name, content, words):
    assert word_list(str(saved(content, name))).words == words


def test_a_dropped_heading_is_said_and_a_doubtful_column_is_asked_for():
    assert "'word'" in word_list(str(saved("word\nnurse\n"))).notes[0]
    path = saved(by_pandas("to_csv")(["job", "field"], [("nurse", "care"), ("pilot", "air")]))
    with pytest.raises(WvtuiError, match="Which column"):
        word_list(str(path))
    assert word_list(f"{path}:field").words == ["care", "air"]


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("text_first", [False, True])
def test_a_first_text_that_outlasts_the_sample_does_not_decide_the_separator(separator, text_first):
    speech = 'one; two, "three" | four; five\n\nsix; seven; eight\n' * 20_000
    rows = [["id", "year", "text"], ["a", "1900", speech], ["b", "1950", "nine ten"]]
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows(r[::-1] if text_first else r for r in rows)
    preview = preview_table([str(saved(content.getvalue(), "talks.csv"))], TextOptions())
    assert sorted(preview.columns) == ["id", "text", "year"]


@pytest.mark.parametrize(
    ("first", "value", "is_header"),
    [
        ("Nr.;Wortlaut", "x{}", True),
        ("Lfd. Nr.;Was denken Sie über die neue Regel?", "{}", True),
        ("Timestamp;Tell us what you think of it.", "1/{}/2024 9:15:00 AM", True),
        ("NA;We think little of it.", "{}", False),
        ("#N/A;We think little of it.", "{}", False),
        ("n.d.;We think little of it.", "{}", False),
        ("r0;No.", "r{}", False),
        ("7;We think little of it.", "{}", False),
    ],
)
def test_a_header_may_hold_abbreviations_and_questions(first, value, is_header):
    rows = "".join(f"{value.format(n)};This is answer {n}, at length.\n" for n in range(1, 5))
    preview = preview_table([str(saved(f"{first}\n{rows}", "survey.csv"))], TextOptions())
    assert preview.columns == (first.split(";") if is_header else ["1", "2"])
