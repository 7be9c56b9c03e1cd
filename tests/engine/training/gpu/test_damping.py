"""fastText's damping: enough to keep many programs stable, and no more than a short run bears."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import concurrency
from tests.engine.training.gpu.launchers import posed
from tests.engine.training.problems import corpus_of, spans_between
from tests.support import real_data
from wvtui.engine.training.gpu.fasttext import create_backend
from wvtui.engine.training.sampling import Sampling
from wvtui.engine.training.update_frequency import fasttext_updates, output_frequencies


def test_a_subword_counts_for_its_share_of_each_word_that_holds_it():
    sampling = Sampling.of(np.array([30, 10]), window=2, negative=4, sample=0)
    members, starts = np.array([0, 2, 1, 2, 3, 4]), np.array([0, 2, 6])
    updates = fasttext_updates(sampling, members, starts, rows=6)
    pairs = 3 * 5  # a centre's contexts, each against its target and its negatives
    first, second = pairs * 0.75 / 2, pairs * 0.25 / 4
    assert updates["inputs"] == pytest.approx([first, second, first + second, second, second, 0])
    assert updates["context"] == pytest.approx(output_frequencies(sampling))


def test_the_kernels_take_a_subwords_step_by_that_rule(tmp_path, launcher):
    """Steps are tiny, so damping alone tells a row's move from its undamped one."""
    text = "walking talking\nwalking walked\n" * 3
    stream, settings = corpus_of(tmp_path, text, algorithm="fasttext", dim=8, window=1, sample=0)
    rate, programs, stiffness = 1e-4, 5, 2000

    def moves(stiffness):
        problem, length = posed(stream, settings)
        before = problem.inputs.copy()
        crowded = replace(launcher, programs=programs, spacing=1, stiffness=stiffness)
        backend = create_backend(problem, crowded)
        backend.train(spans_between([0, length], rate))
        return problem, np.linalg.norm(backend.tables()["inputs"] - before, axis=1)

    (problem, damped), (_, free) = moves(stiffness), moves(0)
    updates = fasttext_updates(problem.sampling, problem.members, problem.starts, len(free))
    expected = 1 / (1 + stiffness * rate * (programs - 1) * updates["inputs"])
    assert expected.min() < 0.8
    assert damped / free == pytest.approx(expected, rel=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("values", [{"epochs": 3}, {"epochs": 2, "lr": 0.25}])
def test_a_short_run_in_many_programs_learns_the_cpus_analogies(monkeypatch, values):
    """Too much damping fails the first case, and too little the second."""
    if "lr" in values:  # longer rounds, so that even this run has all the programs
        monkeypatch.setattr(concurrency, "_ROUNDS", 10)
    corpus = str(real_data("corpora/en-novels.txt.gz"))
    settings = replace(concurrency.SUBWORDS, threads=1, **values)
    programs, cpu = (concurrency.train(corpus, settings, way) for way in ("programs", "cpu"))
    assert programs["analogies"] > cpu["analogies"] - 0.03
