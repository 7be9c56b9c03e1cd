import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.vectors.files import as_dict, exported, imported, words_of
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.vectors.formats import text

CLEAN = "the 0.5 -1.25 3\n1990 1e-2 0 -2.5E+1\ncafé 1 2 3\n"
MATRIX = {"the": [0.5, -1.25, 3], "1990": [float(np.float32(0.01)), 0, -25], "café": [1, 2, 3]}


@pytest.fixture(params=["plain", "compiled"], autouse=True)
def parser(request, monkeypatch):
    if request.param == "compiled":
        monkeypatch.setattr(text, "_WORTH_COMPILING_BYTES", 0)


@pytest.mark.parametrize("header", ["", "3 3\n"])
@pytest.mark.parametrize(
    "saving",
    [
        lambda content: content.encode(),
        lambda content: content.encode("utf-8-sig"),
        lambda content: content.encode("utf-16"),
        lambda content: content.replace("\n", "\r\n").encode(),
        lambda content: content.replace("\n", "\r").encode(),
        lambda content: content.replace("\n", " \n").encode(),
        lambda content: content.replace("\n", "\n\n").encode(),
        lambda content: content.replace(" ", "  ").encode(),
        lambda content: content.replace(" ", "\t").encode(),
        lambda content: content.rstrip().encode(),
    ],
)
def test_however_it_was_saved_the_matrix_is_the_same(header, saving):
    assert as_dict(imported(saving(header + CLEAN))) == MATRIX


@pytest.mark.parametrize("header", ["", "9 2\n"])
def test_keys_with_blanks_shift_no_columns(header):
    keys = ["route 66", ". . .", " ", "\u00a0", "a\u2028b", "\u3000", "x\x85", "web 2.0", "plain"]
    model = imported(header + "".join(f"{key} {row}.125 1\n" for row, key in enumerate(keys)))
    assert as_dict(model) == {key: [row + 0.125, 1] for row, key in enumerate(keys)}
    assert model.about.findings["keys_with_blanks"] == 8


@pytest.mark.parametrize("format", ["word2vec-text", "word2vec-binary", "glove", "fasttext"])
def test_a_key_cut_inside_a_character_stays_distinct_and_survives_export(format):
    model = imported(b"2 2\ncaf\xc3 1 0\ncaf 0 1\n")
    path, _ = exported(model, format)
    assert b"caf\xc3" in path.read_bytes()
    assert as_dict(imported(path)) == {"caf\udcc3": [1, 0], "caf": [0, 1]}
    assert "not UTF-8" in model.notices[0]


def test_the_first_duplicate_wins_and_zero_rows_are_reported():
    model = imported("4 2\na 1 0\na 0 1\nb 1 1\nc 0 0\n")
    assert as_dict(model) == {"a": [1, 0], "b": [1, 1], "c": [0, 0]}
    assert model.notices[0].startswith("1 duplicate")
    assert "all zeros" in model.notices[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("5 2\na 1 0\nb 0 1\n", "promises 5 words, but holds 2"),
        ("1 2\na 1 0\nb 0 1\n", "promises 1 words, but holds 2"),
        ("2 2\na 1 0 2\nb 0 1 3\n", "promises 2 dimensions, but holds 3"),
        ("2 3\na 1 0 2\nb 7", "line 3 has 1 number.*where 3 are expected"),
        ("2 3\na 1\nb 1 0 2\n", "line 2 has 1 number"),
        ("a 1 0 2\n\n1990 7 1\nc 1 2 3\n", "line 3 has 2 number"),
        ("a 0.1 0.2\nb 0.1 0.2 0.3\nc 0.1 0.2\n", "line 2 has more than the 2"),
        ("2 2\na 1 0\nb 1 x\n", "line 3 has 'x' where a number"),
        ("2 2\na 1 0\nb 1 1e\n", "line 3 has '1e' where a number"),
        ("a 0.5 −0.5 0.5\n", "line 1 has '−0.5' where a number"),
        ("1 2\na 0,5 1,5\n", "line 2 has '0,5' where a number"),
        ("2 2\na 1 0\nb nan 1\n", "'b' holds NaN"),
        ("2 2\na 1 0\nb 1e99 1\n", "'b' holds NaN, infinity"),
        ("0 2\n", "holds no vectors"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(content, message):
    with pytest.raises(WvtuiError, match=message):
        imported(content)


def test_a_cut_off_archive_names_both_numbers():
    rows = "".join(f"w{row} {row} 1\n" for row in range(30_000))
    packed = gzip.compress(f"30000 2\n{rows}".encode())
    with pytest.raises(WvtuiError, match=r"cut off.*30,000 words, of which [\d,]{5,} could"):
        imported(packed[: len(packed) // 2])


def test_a_limit_reads_no_further():
    assert words_of(imported("9 1\na 1\na 2\nb 3\nbroken\n", limit=2)) == ["a", "b"]


def test_lines_are_counted_across_blocks(monkeypatch):
    monkeypatch.setattr(text.VectorReader.read, "__defaults__", (1000,))
    rows = [f"w{row} {row} 1\n" for row in range(900)]
    assert imported("".join(rows)).vectors[:, 0].tolist() == list(range(900))
    with pytest.raises(WvtuiError, match="line 901 "):
        imported("".join(rows) + "short 1\n")


@given(
    st.lists(st.floats(-1e15, 1e15), min_size=1, max_size=30),
    st.sampled_from(["{!r}", "{:.6f}", "{:.18e}", "{:+.5g}", "{:.30f}", "{:.9E}"]),
)
def test_numbers_are_rounded_as_python_rounds_them(numbers, style):
    written = list(map(style.format, numbers))
    expected = np.array(list(map(float, written)), np.float32)
    assert imported(" ".join(["a", *written])).vectors[0].tobytes() == expected.tobytes()
