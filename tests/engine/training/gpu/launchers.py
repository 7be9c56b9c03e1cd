"""Back ends on this machine's best stand-in for a GPU, and problems to give them."""

import os
from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.engine.training.problems import corpus_of, randomise, spans_between
from wvtui.engine.training.algorithms import fasttext, glove, word2vec
from wvtui.engine.training.cooccurrence.cache import prepare_pairs
from wvtui.engine.training.gpu.launcher import Launcher
from wvtui.engine.training.gpu.self_test import module_for

ON_GPU = torch.cuda.is_available()
DEVICE = "cuda:0" if ON_GPU else "cpu"
if not ON_GPU:
    os.environ["TRITON_INTERPRET"] = "1"  # read when triton is first imported

needs_gpu = pytest.mark.skipif(not ON_GPU, reason="needs an NVIDIA GPU")


def launcher_for(*, fused):
    if fused:
        pytest.importorskip("triton")
    return Launcher.on(DEVICE, fused=fused)


def posed(stream, settings):
    """A problem far from its start, and its length."""
    if settings.algorithm == "glove":
        problem = glove.build_problem(prepare_pairs(stream, settings), settings)
        randomise(problem.state[:, :2, : settings.dim], scale=settings.dim**-0.25 / 2)
        return problem, len(problem.pairs)
    problem = (fasttext if settings.algorithm == "fasttext" else word2vec).build_problem(
        stream, settings
    )
    randomise(*problem.tables().values(), scale=settings.dim**-0.25 / 2)
    return problem, len(stream.ids)


def assert_matches_reference(folder, launcher, text, *, in_order=True, programs=1, **values):
    """In order, the steps are large and must agree closely. Otherwise they are too small to meet.

    A real GPU never keeps the order, even in one program: its adds are under way at the next read.
    """
    in_order = in_order and programs == 1 and not ON_GPU
    rate, tolerance = (0.1, 1e-4) if in_order else (1e-4, 0.02)
    stream, settings = corpus_of(folder, text, **{"lr": rate, "dim": 20} | values)
    module = module_for(settings)
    (untouched, length), (known, _), (tried, _) = (posed(stream, settings) for _ in range(3))
    if settings.algorithm == "glove" and not in_order:
        for problem in (untouched, known, tried):
            problem.state[:, 2:] = np.maximum(problem.state[:, 2:], rate**-2)
    spans = spans_between([0, length // 3, length], rate)
    reference = module.ReferenceBackend(known)
    backend = module.create_backend(
        tried, replace(launcher, programs=programs, spacing=1, stiffness=0)
    )
    wanted, loss_sum = reference.train(spans), backend.train(spans)

    assert loss_sum.examples == wanted.examples > 0
    assert loss_sum.loss == pytest.approx(wanted.loss, rel=tolerance)
    for name, before in untouched.tables().items():
        tables = (before, reference.tables()[name], backend.tables()[name])
        if settings.algorithm == "glove":  # the squares would drown the vectors
            np.testing.assert_allclose(tables[2][:, 2:], tables[1][:, 2:], rtol=tolerance)
            tables = (table[:, :2] for table in tables)
        before, right, got = tables
        assert np.linalg.norm(got - right) < tolerance * np.linalg.norm(right - before), name
