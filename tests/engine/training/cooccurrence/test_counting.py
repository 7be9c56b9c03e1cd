import resource
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.training.problems import corpus_of, fit, zipf_text
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_WORDS
from wvtui.engine.common.progress import silent
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.training.algorithms import svd
from wvtui.engine.training.cooccurrence.cache import PAIR, prepare_pairs
from wvtui.engine.training.cooccurrence.counting import Ordering, count_pairs


def plain_counts(ids, words, window):
    counts = Counter()
    for line in np.split(ids, np.flatnonzero(ids == BREAK)):
        line = line[line < words].tolist()
        for place, word in enumerate(line):
            for distance, other in enumerate(line[place + 1 : place + 1 + window], 1):
                counts[word, other] += 1 / distance
                counts[other, word] += 1 / distance
    return counts


@pytest.mark.parametrize("window", [1, 4, 30])
@pytest.mark.parametrize("working_bytes", [10**8, 3000])
def test_counts_are_weighted_by_distance(tmp_path, window, working_bytes):
    stream, _ = corpus_of(tmp_path, zipf_text(1500, line=25))
    count_pairs(stream.ids, 40, window, tmp_path / "pairs", working_bytes, silent)
    pairs = np.fromfile(tmp_path / "pairs", PAIR).tolist()
    expected = {
        pair: n for pair, n in plain_counts(stream.ids, 40, window).items() if pair[0] >= pair[1]
    }
    assert len(pairs) == len(expected)
    assert {(first, second): n for first, second, n in pairs} == pytest.approx(expected, rel=1e-5)


def test_hundreds_of_spill_files_under_64_open_files_give_the_same_bytes(tmp_path):
    stream, _ = corpus_of(tmp_path, zipf_text(30_000, words=3000))
    arguments, spills = (stream.ids, len(stream.words), 5), []
    count_pairs(*arguments, tmp_path / "in-memory", 10**8, silent)

    def count_spills(phase, done):
        if phase == "summing pairs" and not done:
            spills.extend(tmp_path.glob("spill-*"))

    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, usual[1]))
    try:
        count_pairs(*arguments, tmp_path / "spilled", 80_000, count_spills)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)
    assert len(spills) >= 200 and not list(tmp_path.glob("spill-*"))
    assert (tmp_path / "spilled").read_bytes() == (tmp_path / "in-memory").read_bytes()


@given(st.data())
def test_a_key_names_its_pair_in_any_vocabulary(data):
    words = data.draw(st.sampled_from([1, 1000, 1024, 5000, 73_419, MAX_WORDS]))
    pair = np.array([[data.draw(st.integers(0, words - 1))] for _ in range(2)], np.uint32)
    ordering = Ordering(words)
    assert np.array_equal(ordering.pairs(ordering.keys(*pair)), pair)


def test_pairs_are_counted_once_for_all_runs_with_that_window(tmp_path):
    phases = []
    stream, settings = corpus_of(tmp_path, zipf_text(500), algorithm="glove", window=3)
    first = prepare_pairs(stream, settings)
    _, similar = corpus_of(tmp_path, zipf_text(500), algorithm="svd", window=3, dim=7)
    assert prepare_pairs(stream, similar, lambda *phase: phases.append(phase)) == first
    assert not phases
    _, wider = corpus_of(tmp_path, zipf_text(500), algorithm="glove", window=4)
    assert len(prepare_pairs(stream, wider)) > len(first)


@pytest.mark.parametrize("text", ["a\nb\n" * 9, "".join(f"a rare{n}\n" for n in range(9))])
def test_glove_refuses_words_that_never_meet(tmp_path, text):
    with pytest.raises(WvtuiError, match="no co-occurrences"):
        fit(*corpus_of(tmp_path, text, algorithm="glove"))


@pytest.mark.parametrize("threads", [1, 3])
def test_svd_agrees_with_the_dense_textbook(tmp_path, threads):
    text = zipf_text(4000) + "\nhermit\nhermit\n"
    stream, settings = corpus_of(tmp_path, text, algorithm="svd", dim=6, threads=threads)
    words = stream.words_kept(2)
    counts = np.zeros((words, words))
    for pair, count in plain_counts(stream.ids, words, settings.window).items():
        counts[pair] = count
    smoothed = counts.sum(0) ** svd.SMOOTHING
    with np.errstate(all="ignore"):
        pmi = np.log(counts / counts.sum(1, keepdims=True) / (smoothed / smoothed.sum()))
    left, _, _ = np.linalg.svd(np.where(pmi > 0, pmi, 0))

    model = fit(stream, settings)[0].model("svd")
    np.testing.assert_allclose(abs(model.vectors.T @ left[:, :6]), np.eye(6), atol=0.02)
    assert not model.vector(model.words.row("hermit")).any()
