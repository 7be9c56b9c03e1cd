"""The tables and orders that decide what training sees."""

import heapq

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.training.problems import corpus_of
from wvtui.engine.corpus.unigram import keep_probabilities
from wvtui.engine.training.huffman import huffman_tree, path_to_root
from wvtui.engine.training.sampling import Sampling, alias_table
from wvtui.engine.training.schedule import SPAN, Schedule

COUNTS = st.lists(st.integers(1, 10**9), min_size=1, max_size=40).map(
    lambda counts: np.array(sorted(counts, reverse=True))
)


@given(COUNTS)
def test_negatives_come_with_exactly_their_chances(counts):
    thresholds, aliases = alias_table(counts / counts.sum()).T
    own = thresholds / 2**32
    chances = (own + np.bincount(aliases, 1 - own, len(counts))) / len(counts)
    np.testing.assert_allclose(chances, counts / counts.sum(), atol=1e-8)


def test_subsampling_keeps_what_gensim_keeps():
    from gensim.models import Word2Vec

    counts = {"the": 9000, "of": 900, "cat": 90, "rare": 9}
    peer = Word2Vec(sample=1e-3, min_count=1)
    peer.build_vocab_from_freq(counts)
    expected = [peer.wv.get_vecattr(word, "sample_int") / 2**32 for word in counts]
    assert keep_probabilities(np.array(list(counts.values())), 1e-3) == pytest.approx(expected)


@given(COUNTS)
def test_the_tree_is_an_optimal_code_with_the_rarest_word_deepest(counts):
    tree, heap, optimal = huffman_tree(counts), sorted(counts.tolist()), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        optimal += merged
    codes = [tuple(path_to_root(tree, word)[1]) for word in range(len(counts))]
    depths = np.array(list(map(len, codes)))
    assert len(set(codes)) == len(counts)
    assert depths @ counts == optimal
    assert depths[-1] == depths.max()


@given(st.integers(1, 5 * SPAN), st.integers(1, 3), st.integers(1, 7))
def test_each_epoch_visits_each_position_once_at_a_falling_rate(length, epochs, stride):
    schedule = Schedule(length, epochs, 0.05, seed=1)
    visits, rates = np.zeros(length), []
    for first in range(0, schedule.steps, stride):
        for start, stop, _, rate in schedule.spans(first, min(first + stride, schedule.steps)):
            visits[start:stop] += 1
            rates.append(rate)
    assert (visits == epochs).all()
    assert rates == sorted(rates, reverse=True) and rates[-1] > 0


@pytest.mark.parametrize(
    ("values", "exponent"), [({}, 0.75), ({"algorithm": "fasttext"}, 0.5), ({"ns_exponent": 1}, 1)]
)
def test_negatives_follow_the_counts_to_the_methods_power(tmp_path, values, exponent):
    stream, settings = corpus_of(tmp_path, "a " * 256 + "b " * 16, **values)
    (_, _), (threshold, alias) = Sampling.under(settings, stream).alias
    assert alias == 0
    assert threshold / 2**32 / 2 == pytest.approx(16**exponent / (16**exponent + 256**exponent))
