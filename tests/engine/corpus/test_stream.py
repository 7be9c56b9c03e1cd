import tracemalloc
from collections import Counter
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.corpus.streams import as_text, shared_workspace, stream_of, units, zipf_lines
from tests.support import real_data
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_TOKEN_CHARACTERS, MAX_UNBROKEN_CHARACTERS
from wvtui.engine.corpus import blocks, stream_writer
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.statistics import frequent_words, statistics, zipf_curve
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import tokenizer

PIECES = ["a", "b", "Ab", "é", "कि", "😀", "1", ",", "-", "’", " ", " ", "\t", "\u00a0", "\n", "\n"]


def plain_units(text, options):
    found = [[]]
    for line in map(tokenizer(options), text.split("\n")):
        found[-1] += line
        if options.unit == "line" or (options.unit == "paragraph" and not line):
            found.append([])
    allowed = options.max_tokens or len(text)
    for unit in found:
        unit[:] = unit[:allowed]
        allowed -= len(unit)
    return list(filter(None, found))


@shared_workspace
@given(
    st.lists(st.sampled_from(PIECES), min_size=20, max_size=120).map("".join),
    st.integers(1, 20),
    st.fixed_dictionaries(
        {
            "tokenizer": st.sampled_from(["words", "whitespace"]),
            "unit": st.sampled_from(["line", "paragraph", "file"]),
            "keep_case": st.booleans(),
            "max_tokens": st.none() | st.integers(1, 30),
        }
    ),
)
def test_the_stream_is_the_plainly_tokenised_text_wherever_blocks_end(
    read, monkeypatch, text, block, options
):
    monkeypatch.setattr(blocks, "BLOCK", block)
    monkeypatch.setattr("wvtui.engine.corpus.ranking._BLOCK", block)
    text += f" block{block}"  # so that no cached stream answers for another block size
    stream, expected = read(text, **options), plain_units(text, TextOptions(**options))
    assert units(stream) == expected
    counted = list(zip(stream.words.between(0, len(stream.words)), stream.counts, strict=True))
    assert counted == Counter(chain(*expected)).most_common()
    assert statistics(stream).longest_line == max(map(len, expected))


def test_words_keep_their_ids_while_the_tables_grow(read, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 500)
    lines = [[f"n{number}", *line] for number, line in enumerate(zipf_lines(5000, 900, seed=1))]
    assert units(read(as_text(lines))) == lines


def test_words_that_differ_only_in_their_end_or_length_stay_apart(read):
    line = [stem * size + end for stem in "aé" for size in range(1, 40) for end in ("", "b", "\1")]
    line += [f"sixteen-letters-{number}" for number in range(3000)]
    assert units(read(as_text([line, line[::-1]]), tokenizer="whitespace")) == [line, line[::-1]]


def test_statistics_of_a_small_text(read):
    stream = read("a b a\n\n...\nab a c a b\nd\n")
    found = statistics(stream, top=2)
    assert (found.tokens, found.types, found.lines, found.seen_once) == (9, 5, 3, 3)
    assert (found.median_line, found.longest_line) == (3, 5)
    assert [(b.shortest, b.longest, b.lines) for b in found.line_lengths] == [
        (1, 1, 1),
        (2, 3, 1),
        (4, 7, 1),
    ]
    assert [(kept.words, kept.token_share) for kept in found.min_counts[:4]] == [
        (5, 1),
        (2, 6 / 9),
        (1, 4 / 9),
        (0, 0),
    ]
    assert [(top.word, top.count, top.rank) for top in found.top] == [("a", 4, 1), ("b", 2, 2)]
    assert [entry.word for entry in frequent_words(stream, "A", 5)] == ["a", "ab"]
    assert zipf_curve(stream)[1].tolist() == [4, 2, 1, 1, 1]


def test_text_is_read_once_whatever_its_file_is_called(read, write, monkeypatch):
    first = read("one two")
    with monkeypatch.context() as patch:
        patch.setattr(stream_writer, "write_stream", lambda *_: pytest.fail("read again"))
        assert read("one two").key == first.key
    assert read("one two", keep_case=True).key != first.key
    path = write("one two")
    path.write_text("one six")
    assert units(stream_of(path)) == [["one", "six"]]


def test_a_cancelled_or_refused_reading_leaves_nothing(read, write, workspace):
    def cancel(phase, done):
        if phase == "counting":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        prepare_stream([write("one two")], TextOptions(), cancel)
    for empty in ("", "... !\n\n"):
        with pytest.raises(WvtuiError, match="no words"):
            read(empty)
    assert not list((workspace / "cache" / "corpora").iterdir())


def test_overlong_tokens_are_left_out_and_reported(read):
    longest = "x" * MAX_TOKEN_CHARACTERS
    stream = read(f"a {longest} {longest}y b")
    assert units(stream) == [["a", longest, "b"]]
    assert "1 token(s) of over 200" in stream.notices[0]
    with pytest.raises(WvtuiError, match="without a space"):
        read("x" * (MAX_UNBROKEN_CHARACTERS + 1))


@pytest.mark.slow
@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_a_single_line_of_100_mb_is_ordinary(write, tokenizer):
    path = write(b"anarchism originated as a term of abuse first usd " * 2_000_000)
    tracemalloc.start()
    stream = prepare_stream([path], TextOptions(tokenizer=tokenizer), threads=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    path.unlink()
    assert (stream.tokens, stream.lines, set(stream.counts)) == (18_000_000, 1, {2_000_000})
    assert peak < 60_000_000


@pytest.mark.slow
def test_wiki17_has_its_published_size():
    stream = stream_of(real_data("corpora/wiki17.txt.xz"), tokenizer="whitespace")
    assert (stream.tokens, stream.words_kept(5)) == (17_000_154, 73_419)
    assert not stream.hard_wrapped
