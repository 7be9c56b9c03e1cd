"""The Triton kernels and the plain torch back end, each against the reference."""

import mmap
from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.engine.training.gpu.launchers import (
    ON_GPU,
    assert_matches_reference,
    launcher_for,
    needs_gpu,
    posed,
)
from tests.engine.training.problems import corpus_of, spans_between, zipf_text
from wvtui.engine.training.gpu import prefetch, self_test, subsampling, windowed
from wvtui.engine.training.gpu.sizes import row_width
from wvtui.engine.training.sampling import Sampling
from wvtui.engine.training.schedule import Schedule
from wvtui.engine.training.settings import Settings

ALGORITHMS = ["skipgram", "cbow", "fasttext", "glove"]
TEXT = zipf_text(30, words=12, line=7)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_one_program_takes_the_references_very_steps(tmp_path, launcher, algorithm):
    """With repeated rows, line ends, lone words, dropped words and words below min-count."""
    text = "rare aa aa aa\naa\n" + TEXT
    assert_matches_reference(tmp_path, launcher, text, algorithm=algorithm, sample=0.05, window=3)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_many_programs_lose_no_update_and_repeat_none(tmp_path, launcher, algorithm):
    assert_matches_reference(tmp_path, launcher, TEXT, programs=7, algorithm=algorithm, window=2)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("dim", [1, 1000])
def test_any_dimension_works(tmp_path, launcher, algorithm, dim):
    values = {"algorithm": algorithm, "dim": dim, "in_order": False, "min_n": 4}
    assert_matches_reference(tmp_path, launcher, "ab cd ab\ncd ab\n", **values)


@pytest.mark.parametrize("algorithm", ["skipgram", "cbow"])
def test_wide_windows_go_in_tiles(tmp_path, launcher, algorithm):
    text = zipf_text(20, words=5, line=1000)
    assert_matches_reference(
        tmp_path, launcher, text, in_order=False, algorithm=algorithm, window=15
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS[:3])
def test_many_negatives_go_in_tiles(tmp_path, launcher, algorithm):
    values = {"algorithm": algorithm, "negative": 20, "in_order": False}
    assert_matches_reference(tmp_path, launcher, "a b c a\nc b\n", **values)


@pytest.mark.parametrize("algorithm", ALGORITHMS[:3])
def test_both_back_ends_damp_frequent_rows_alike(tmp_path, algorithm):
    stream, settings = corpus_of(tmp_path, TEXT, algorithm=algorithm, dim=8, window=1)

    def moves(*, fused, stiffness):
        (problem, length), (untouched, _) = posed(stream, settings), posed(stream, settings)
        launcher = replace(launcher_for(fused=fused), programs=5, spacing=1, stiffness=stiffness)
        backend = self_test.module_for(settings).create_backend(problem, launcher)
        backend.train(spans_between([0, length], 1e-4))
        return np.vstack([backend.tables()[name] - old for name, old in untouched.tables().items()])

    free, plain = moves(fused=False, stiffness=0), moves(fused=False, stiffness=3000)
    assert np.linalg.norm(plain) < 0.8 * np.linalg.norm(free)
    assert np.linalg.norm(moves(fused=True, stiffness=3000) - plain) < 0.02 * np.linalg.norm(plain)


def test_three_million_words_of_a_thousand_dimensions_are_indexed_rightly(launcher):
    rows, width, device = 3_000_000, row_width(1000), launcher.device
    if ON_GPU:
        if torch.cuda.mem_get_info()[0] < 13e9:
            pytest.skip("needs 13 GB on the card")
        table = torch.zeros((rows, width), device=device)
    else:
        try:  # pages that are never touched take no memory
            memory = mmap.mmap(-1, 4 * rows * width, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
        except OSError:
            pytest.skip("needs 12 GB of address space")
        table = torch.frombuffer(memory, dtype=torch.float32).view(rows, width)
    first, second, noise = rows - 1, rows - 2, rows - 3
    table[second, :1000] = 0.03125

    def numbers(*values, dtype=torch.int32):
        return torch.tensor(values, dtype=dtype, device=device)

    chunk = subsampling.Chunk(
        *(numbers(first, second), numbers(1, 1), numbers(0, 0, dtype=torch.int64)),
        *(numbers(0), numbers(0.5, dtype=torch.float32), numbers(1), 2),
    )
    tables = dict.fromkeys(["vectors", "context"], table)
    damping = dict.fromkeys(tables, torch.zeros(rows, device=device))
    problem = windowed.DeviceProblem(tables, damping, numbers([0, noise]), window=1, negative=1)
    launcher.kernel("word2vec")(problem, chunk, 1, cbow=False)
    assert table[[first, noise], :1000].T.tolist() == [[0.0078125, -0.0078125]] * 1000


def test_a_streamed_corpus_gives_the_chunks_of_a_resident_one(tmp_path, monkeypatch):
    monkeypatch.setattr(subsampling, "CHUNK_SPANS", 2)
    stream, settings = corpus_of(tmp_path, zipf_text(50_000), sample=0.01)
    device, sampling = launcher_for(fused=False).device, Sampling.under(settings, stream)
    spans = Schedule(len(stream.ids), epochs=3, lr=0.1, seed=1).spans(0, 21)
    resident, streamed = (
        list(subsampling.Subsampler(corpus(stream.ids, device), sampling, device).chunks(spans))
        for corpus in (prefetch.ResidentCorpus, prefetch.StreamedCorpus)
    )
    assert len(streamed) == 11
    assert sum(chunk.positions for chunk in streamed) == 3 * len(stream.ids)
    for one, other in zip(resident, streamed, strict=True):
        for name in ("words", "units", "draws", "centres", "rates", "count"):
            assert torch.equal(getattr(one, name), getattr(other, name))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("fused", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_sound_device_passes_its_check(algorithm, fused):
    device = str(launcher_for(fused=fused).device)
    assert self_test.fault_of(device, Settings(algorithm=algorithm, window=2), fused=fused) is None


@pytest.mark.parametrize("algorithm", ALGORITHMS[:3])
def test_the_check_finds_a_device_that_loses_updates(monkeypatch, algorithm):
    def last_writer_wins(table, _, rows, changes):
        table[rows] += changes

    monkeypatch.setattr(torch.Tensor, "index_add_", last_writer_wins)
    fault = self_test.fault_of("cpu", Settings(algorithm=algorithm), fused=False)
    assert "off the reference's" in fault


@needs_gpu
def test_the_host_waits_for_the_card_only_at_a_rounds_end(tmp_path, monkeypatch):
    monkeypatch.setattr(subsampling, "CHUNK_SPANS", 1)
    stream, settings = corpus_of(tmp_path, zipf_text(50_000))
    problem, length = posed(stream, settings)
    backend = self_test.module_for(settings).create_backend(problem, launcher_for(fused=True))
    schedule = Schedule(length, epochs=10, lr=0.01, seed=1)
    backend.train(schedule.spans(0, 1))
    torch.cuda.set_sync_debug_mode("warn")
    try:
        with pytest.warns(UserWarning, match="synchroniz") as waits:
            backend.train(schedule.spans(1, 61))
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert len(waits) < 10
