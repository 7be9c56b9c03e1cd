import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wvtui.engine.corpus import ranking, word_lines
from wvtui.engine.corpus.word_lines import WordLines
from wvtui.engine.jobs.workers import Workers
from wvtui.engine.storage.vocabulary import WordTable

PARTS = [
    "a",
    "A",
    "b",
    "\0",
    "seven77",
    "SEVEN77",
    "é",
    "e\u0301",
    "\u0301",
    "Σ",
    "İ",
    "’",
    "'",
    "😀",
]
words = st.lists(st.lists(st.sampled_from(PARTS), max_size=5).map("".join), min_size=1, max_size=60)


@given(words, st.integers(1, 30), st.randoms())
def test_the_table_is_that_of_the_words_as_strings(words, block, generator):
    rows = generator.sample(range(len(words)), len(words) - len(words) // 4)
    with pytest.MonkeyPatch.context() as patch, Workers(3) as workers:
        patch.setattr(word_lines, "_BLOCK", block)
        made = WordLines.of(words).table(np.array(rows), workers).arrays()
    for name, expected in WordTable.of([words[row] for row in rows]).arrays().items():
        np.testing.assert_array_equal(made[name], expected, strict=True)


@given(words)
def test_characters_are_counted_and_not_bytes(words):
    counts = np.arange(len(words))
    assert WordLines.of(words).characters(counts) == counts @ list(map(len, words))


def test_words_of_one_count_keep_their_order_however_large_it_is():
    counts = np.array([1, 70_000, 0, 65_535, 2**40, 1, 70_000, 65_534])
    assert ranking._by_frequency(counts).tolist() == [4, 1, 6, 3, 7, 0, 5]
