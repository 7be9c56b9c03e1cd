"""Whole runs on a device's back end, and checkpoints that cross between kinds of device."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest
import torch

from benchmarks.concurrency_lockstep import CompiledLauncher
from tests.engine.training.gpu.launchers import ON_GPU, launcher_for, needs_gpu, posed
from tests.engine.training.problems import corpus_of, fit, spans_between, zipf_text
from tests.known_answers import known_share
from tests.support import wvtui_json
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.library.opening import open_model
from wvtui.engine.training import backends
from wvtui.engine.training.gpu.launcher import Launcher
from wvtui.engine.training.gpu.self_test import module_for
from wvtui.engine.training.settings import Settings
from wvtui.engine.vectors.store import open_store

ALGORITHMS = ["skipgram", "cbow", "fasttext", "glove"]


@contextmanager
def on_device():
    """The interpreter is too slow for a whole run, so without a GPU plain torch stands in."""

    def backend(problem, settings):
        return module_for(settings).create_backend(problem, launcher_for(fused=ON_GPU))

    torch.set_num_threads(1)  # on such small tensors, more only wait for each other
    with patch.object(backends, "_gpu_backend", backend):
        yield


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_checkpoint_resumes_on_the_other_kind_of_device(tmp_path, algorithm):
    values = {"algorithm": algorithm, "dim": 8, "epochs": 6, "sample": 0.01}
    stream, settings = corpus_of(tmp_path, zipf_text(1500), **values)
    straight = fit(stream, settings)[0].model("m").vectors
    fit(stream, settings, until=0.3)[0].save(tmp_path / "m")
    before = np.array(open_store(tmp_path / "m").vectors)
    with on_device():
        fit(stream, settings, open_store(tmp_path / "m"), until=0.6)[0].save(tmp_path / "m")
    crossed = fit(stream, settings, open_store(tmp_path / "m"))[0].model("m").vectors
    assert np.linalg.norm(crossed - straight) < 0.5 * np.linalg.norm(before - straight)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_benchmarks_simulation_is_the_plain_back_end(tmp_path, algorithm):
    stream, settings = corpus_of(tmp_path, zipf_text(2000), algorithm=algorithm, dim=20)

    def trained(kind):
        problem, length = posed(stream, settings)
        launcher = kind(torch.device("cpu"), False, programs=40, spacing=1)
        backend = module_for(settings).create_backend(problem, launcher)
        backend.train(spans_between([0, length]))
        return np.vstack(list(backend.tables().values()))

    np.testing.assert_allclose(trained(CompiledLauncher), trained(Launcher), rtol=1e-5, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_devices_update_rule_finds_the_known_answers(algorithm):
    settings = Settings(device="cpu", algorithm=algorithm, dim=32, epochs=10)
    with on_device():
        fitting, _ = fit(prepare_stream(["sample-en"], settings), settings)
    assert known_share(fitting.model("sample")) > 0.7


@needs_gpu
def test_a_run_takes_the_gpu_and_records_it():
    report = wvtui_json("train", "sample-en", "--name", "m", "--epochs", 1000, "--threads", 1)
    assert "Triton kernel" in report["device"]
    assert report["usage"]["gpus"][0]["memory_used"] > 0
    assert known_share(open_model("m")) > 0.7
