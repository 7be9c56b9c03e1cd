"""The compiled kernels agree with the references."""

import math
import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from tests.engine.training.problems import corpus_of, randomise, spans_between, zipf_text
from tests.support import ROOT
from wvtui.engine.training.algorithms import doc2vec, fasttext, glove, word2vec
from wvtui.engine.training.algorithms import fasttext as fasttext_reference
from wvtui.engine.training.algorithms import glove as glove_reference
from wvtui.engine.training.algorithms import word2vec as reference
from wvtui.engine.training.cooccurrence.cache import prepare_pairs
from wvtui.engine.training.cpu.fasttext import FastTextBackend
from wvtui.engine.training.cpu.glove import GloveBackend
from wvtui.engine.training.cpu.hogwild import Hogwild
from wvtui.engine.training.cpu.subsampling import Subsampler
from wvtui.engine.training.cpu.word2vec import CpuBackend, hot_ranges
from wvtui.engine.training.huffman import path_to_root
from wvtui.engine.training.trainer import LossSum

TEXT = zipf_text(700)


def assert_agree(build_problem, fast, plain, spans, tolerance=1e-3):
    """The tolerance is a share of how far each table has moved."""
    start, ours, theirs = build_problem().tables(), fast(build_problem(), 1), plain(build_problem())
    loss_sum, expected = ours.train(spans), theirs.train(spans)
    assert loss_sum.examples == expected.examples > 0
    assert loss_sum.loss == pytest.approx(expected.loss, rel=tolerance)
    for name, table in theirs.tables().items():
        moved = np.linalg.norm(table - start[name])
        assert moved > 0 or table.dtype.kind == "i"
        assert np.linalg.norm(ours.tables()[name] - table) <= tolerance * moved, name


def assert_word2vec_agrees(folder, rate=0.001, tolerance=1e-3, **values):
    """The rate is small, since a word that stands twice in a window sees its own first step."""
    stream, settings = corpus_of(folder, TEXT, **{"sample": 0.02, "dim": 20} | values)

    def build_problem():
        problem = (doc2vec if settings.algorithm == "doc2vec" else word2vec).build_problem(
            stream, settings
        )
        randomise(*(table for table in problem.tables().values() if table.dtype.kind == "f"))
        return problem

    spans = spans_between([0, 1, 200, 203, len(stream.ids)], rate)
    assert_agree(build_problem, CpuBackend, reference.ReferenceBackend, spans, tolerance)


@pytest.mark.parametrize("algorithm", ["skipgram", "cbow"])
@pytest.mark.parametrize(("dim", "negative"), [(1, 5), (16, 1), (37, 3), (100, 5)])
def test_word2vec(tmp_path, algorithm, dim, negative):
    assert_word2vec_agrees(tmp_path, algorithm=algorithm, dim=dim, negative=negative)


@pytest.mark.parametrize("algorithm", ["skipgram", "cbow"])
@pytest.mark.parametrize(
    "values",
    [
        {"negative": 15},
        {"window": 20},
        {"objective": "hierarchical"},
        {"objective": "hierarchical", "positional": True},
    ],
    ids=str,
)
def test_word2vec_in_several_blocks(tmp_path, algorithm, values):
    """A later block sees the earlier one's step, so the two agree only as the rate gets small."""
    assert_word2vec_agrees(tmp_path, 0.002, 0.02, algorithm=algorithm, **values)


@pytest.mark.parametrize("algorithm", ["skipgram", "cbow"])
def test_positional_weights(tmp_path, algorithm):
    assert_word2vec_agrees(tmp_path, 0.003, algorithm=algorithm, positional=True)


@pytest.mark.parametrize("mode", ["dbow", "dm"])
def test_doc2vec(tmp_path, mode):
    assert_word2vec_agrees(tmp_path, algorithm="doc2vec", doc_mode=mode)


@pytest.mark.parametrize("dim", [5, 40])
def test_fasttext(tmp_path, dim):
    stream, settings = corpus_of(tmp_path, TEXT, algorithm="fasttext", dim=dim, buckets=50)

    def build_problem():
        problem = fasttext.build_problem(stream, settings)
        randomise(problem.inputs, problem.context)
        return problem

    spans = spans_between([0, 90, 300, len(stream.ids)])
    assert_agree(build_problem, FastTextBackend, fasttext_reference.ReferenceBackend, spans)


@pytest.mark.parametrize("dim", [3, 14, 50])
def test_glove(tmp_path, dim):
    stream, settings = corpus_of(tmp_path, TEXT, algorithm="glove", dim=dim)
    pairs = prepare_pairs(stream, settings)

    def build_problem():
        problem = glove.build_problem(pairs, settings)
        randomise(problem.state[:, :2, :dim])
        return problem

    spans = spans_between([0, 100, len(pairs)])
    assert_agree(build_problem, GloveBackend, glove_reference.ReferenceBackend, spans)


def test_the_softmax_gets_the_references_windows(tmp_path):
    stream, settings = corpus_of(tmp_path, TEXT, sample=0.02)
    sampling = word2vec.build_problem(stream, settings).sampling
    centres, around, present = Subsampler(stream.ids, sampling).windows(100, 400, 7)
    expected = reference.examples(stream.ids, sampling, 100, 400, 7)
    assert [(example.targets[0], sorted(example.contexts)) for example in expected] == [
        (centre, sorted(row[mask > 0]))
        for centre, row, mask in zip(centres, around, present, strict=True)
    ]


@pytest.mark.parametrize("negative", [1, 5, 15])
def test_the_first_loss_is_that_of_a_coin_toss(tmp_path, negative):
    stream, settings = corpus_of(tmp_path, TEXT, negative=negative)
    loss_sum = CpuBackend(word2vec.build_problem(stream, settings), 1).train(
        spans_between([0, 700], rate=0)
    )
    assert loss_sum.loss / loss_sum.examples == pytest.approx(
        (negative + 1) * math.log(2), rel=1e-4
    )


@pytest.mark.parametrize("score", [-10, -80, 10])
def test_no_clipping_hides_a_bad_score(tmp_path, score):
    stream, settings = corpus_of(tmp_path, "a a\n", dim=1, negative=1, sample=0)
    problem = word2vec.build_problem(stream, settings)
    problem.vectors[:], problem.context[:] = 1, score
    loss_sum = CpuBackend(problem, 1).train(spans_between([0, 3], rate=0))
    assert loss_sum.loss / loss_sum.examples == pytest.approx(abs(score), abs=1e-3)


def test_no_token_is_skipped_or_visited_twice_however_the_work_is_split(tmp_path):
    stream, settings = corpus_of(tmp_path, "a b " * 5000 + "x y " * 50, window=1, sample=0)
    problem = word2vec.build_problem(stream, settings)
    before = problem.vectors.copy()
    loss_sum = CpuBackend(problem, 3).train(spans_between([0, 1, 77, 8192, 10_050, 10_101]))
    assert loss_sum.examples == 2 * 10_100 - 2
    assert (problem.vectors != before).any(axis=1).all()


@pytest.mark.parametrize("objective", ["negative", "hierarchical"])
def test_no_shared_row_is_written_by_many_threads_at_a_time(tmp_path, objective):
    stream, settings = corpus_of(
        tmp_path, zipf_text(8000, words=3000), objective=objective, sample=0
    )
    problem = word2vec.build_problem(stream, settings)
    visits, examples = Counter(), list(reference.examples(stream.ids, problem.sampling, 0, 8000, 7))
    for example in examples:
        rows = (
            example.targets
            if problem.tree is None
            else path_to_root(problem.tree, example.targets[0])[0]
        )
        visits.update({problem.context[row].ctypes.data for row in rows})
        visits.update({problem.vectors[row].ctypes.data for row in example.contexts})
    copied = {row.ctypes.data for crowd in hot_ranges(problem, 64) for row in crowd.rows}
    assert 64 * max(visits.values()) / len(examples) > 20
    assert 64 * max(visits[row] for row in visits.keys() - copied) / len(examples) < 2


def test_what_a_worker_raises_reaches_the_caller():
    def work(start, *_):
        return LossSum(1 / (start - 3), 1)

    with pytest.raises(ZeroDivisionError):
        Hogwild([work, work], dict).train(spans_between(range(10)))


@pytest.mark.slow
@pytest.mark.parametrize("features", ["", "+avx512f"], ids=["8 lanes", "16 lanes"])
def test_kernels_agree_at_each_vector_width(features):
    """A later feature overrides an earlier one, so LLVM spreads the lanes over plain registers."""
    environment = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": f"{features},-avx512f"}
    command = [sys.executable, "-m", "pytest", "-q", "-m", "not slow", __file__]
    subprocess.run(command, env=os.environ | environment, cwd=ROOT, check=True)
