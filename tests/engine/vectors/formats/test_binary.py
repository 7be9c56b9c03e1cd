import numpy as np
import pytest

from tests.engine.vectors.files import as_dict, binary, imported, words_of
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.vectors.reader import VectorReader

ROWS = {b"</s>": [0.5, -2.0], "café".encode(): [1.0, 0.25], b"b": [3.0, 4.0]}


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_with_or_without_newlines_the_keys_are_the_same(ending):
    model = imported(binary(ROWS, ending))
    assert as_dict(model) == {key.decode(): row for key, row in ROWS.items()}
    assert model.about.source.format == "word2vec-binary"


@pytest.mark.parametrize("ending", [b"", b"\n"])
@pytest.mark.parametrize("dim", [1, 2, 30])
def test_numbers_that_look_like_text_shift_nothing(ending, dim, monkeypatch):
    monkeypatch.setattr(VectorReader.read, "__defaults__", (30_000,))
    matrix = np.random.default_rng(dim).standard_normal((20_000, dim), np.float32)
    model = imported(binary({b"w%d" % i: row for i, row in enumerate(matrix)}, ending))
    assert words_of(model) == [f"w{i}" for i in range(len(matrix))]
    np.testing.assert_array_equal(model.vectors, matrix)


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_keys_with_blanks_as_gensim_writes_them_stay_whole(ending):
    keys = ["the", "new york", "a", "statue of liberty", ". . .", "los angeles"]
    matrix = np.random.default_rng(0).standard_normal((len(keys), 25), np.float32)
    model = imported(binary(dict(zip(map(str.encode, keys), matrix, strict=True)), ending))
    assert as_dict(model) == dict(zip(keys, matrix.tolist(), strict=True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (binary(ROWS)[:-3], "promises 3 words, but holds 2"),
        (binary(ROWS, count=2), "promises 2 words, but holds 3"),
        (binary(ROWS) + b"rest", "4 stray bytes"),
        (binary(ROWS) + bytes(100_000), "no key follows word 3"),
        (binary({b"a": [1, 2], b"b": [np.inf, 0]}), "'b' holds NaN"),
    ],
    ids=["cut", "longer", "stray", "zeros", "infinite"],
)
def test_a_faulty_file_is_refused(content, message):
    with pytest.raises(WvtuiError, match=message):
        imported(content)


@pytest.mark.parametrize(
    "header", [b"199000000 10000", b"5000000000000 300", b"3 2000000000", b"3 0"]
)
@pytest.mark.parametrize("rest", [b"a 1 2\n", b"a \0\0\x80\x3f"])
def test_a_header_that_promises_terabytes_is_refused_at_once(header, rest):
    with pytest.raises(WvtuiError, match=f"promises {int(header.split()[0]):,} words of"):
        imported(header + b"\n" + rest)
