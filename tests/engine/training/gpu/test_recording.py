"""On a device, scores and checkpoints are made in a thread, and are as safe as on the CPU."""

import errno
import os
import signal
import subprocess
import threading
from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.engine.runs.running import command, run_here
from tests.engine.training.gpu.stand_in import NAME, stand_in_for_a_gpu
from tests.engine.training.problems import zipf_text
from tests.support import wait_until, wvtui_json, wvtui_process
from wvtui.engine.evaluation.online import Scorer
from wvtui.engine.jobs.processes import NOBODY
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs import recording, runner
from wvtui.engine.runs.run import Request, Run, find_run
from wvtui.engine.runs.status import State, write_status
from wvtui.engine.storage.home import own_folder
from wvtui.engine.training import backends
from wvtui.engine.training.fitting import Fitting
from wvtui.engine.training.gpu.launcher import Launcher
from wvtui.engine.training.gpu.self_test import module_for
from wvtui.engine.vectors import store

ROUNDS = 12
"""One for each epoch, since the corpus is a single span."""


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Runs take the plain back end on CPU tensors, which repeats exactly. Chores are always due."""

    def backend(problem, settings):
        launcher = replace(Launcher.on("cpu", fused=False), spacing=16)
        return module_for(settings).create_backend(problem, launcher)

    torch.set_num_threads(1)
    monkeypatch.setattr(backends, "_gpu_backend", backend)
    monkeypatch.setattr(recording.Pace, "is_due", True)
    scorers = {"sum": Scorer(sum_of, used=1, total=1)}
    monkeypatch.setattr(runner, "choose_scorers", lambda *_, **__: (scorers, []))
    (path := tmp_path / "corpus.txt").write_text(zipf_text(1500))
    return path


def sum_of(model):
    return float(np.sum(model.vectors, dtype=np.float64))


class SlowChore:
    """Holds a function's first call until the device has trained three more rounds."""

    def __init__(self, monkeypatch, owner, name, then=lambda: None):
        self.rounds, self.has_ended = 0, False
        released, chore, advance = threading.Event(), getattr(owner, name), Fitting.advance

        def held(*arguments, **options):
            assert released.wait(60), "training waited for the chore"
            result = chore(*arguments, **options)
            self.has_ended = True
            return result

        def counted(fitting, until):
            loss_sum = advance(fitting, until)
            self.rounds += 1
            if self.rounds == 4:
                try:
                    then()
                finally:
                    released.set()
            return loss_sum

        monkeypatch.setattr(owner, name, held)
        monkeypatch.setattr(Fitting, "advance", counted)


def crash():
    raise RuntimeError("The card fell off the bus.")


@pytest.mark.parametrize("algorithm", ["skipgram", "fasttext", "glove"])
@pytest.mark.parametrize("chore", ["quick_scores", "save"])
def test_the_device_goes_on_and_the_checkpoint_is_of_its_own_moment(
    corpus, monkeypatch, algorithm, chore
):
    values = {"algorithm": algorithm, "epochs": ROUNDS}
    with monkeypatch.context() as patches:
        SlowChore(patches, Fitting if chore == "save" else recording, chore, then=crash)
        run = run_here("m", corpus, **values)
    assert run.status().state == State.FAILED and "fell off" in run.status().error
    saved = open_model("m")
    assert saved.progress == 1 / ROUNDS < run.report()["history"][-1]["progress"]
    first_scores = {"progress": saved.progress, "scores": {"sum": pytest.approx(sum_of(saved))}}
    assert run.report()["score_history"] == [first_scores]

    runner.execute(run)
    report = run.report()
    assert [point["progress"] for point in report["history"]] == pytest.approx(
        np.arange(1, ROUNDS + 1) / ROUNDS
    )
    assert report["score_history"][0] == first_scores
    assert report["scores"] == {"sum": pytest.approx(sum_of(open_model("m")))}
    run_here("straight", corpus, **values)
    assert open_model("m").vectors.tobytes() == open_model("straight").vectors.tobytes()


def test_a_stop_waits_for_the_thread_and_then_saves_the_latest_round(corpus, monkeypatch):
    stop = Run(own_folder("m")).request_file(Request.STOP)
    slow = SlowChore(monkeypatch, Fitting, "save", then=stop.touch)
    run = run_here("m", corpus, epochs=ROUNDS)
    assert run.status().state == State.STOPPED
    assert open_model("m").progress == run.status().progress == slow.rounds / ROUNDS


def test_a_full_disk_in_the_thread_fails_the_run_and_keeps_the_checkpoint(corpus, monkeypatch):
    def no_room(folder, *_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))

    run = run_here("m", corpus, epochs=ROUNDS, stop_at=0.2)
    good = open_model("m").fingerprint
    monkeypatch.setattr(store, "write_record", lambda path, *_, **__: no_room(path))
    runner.execute(run)
    assert run.status().state == State.FAILED and "Free some space" in run.status().error
    assert open_model("m").fingerprint == good


def test_the_thread_writes_nothing_once_the_run_has_been_taken_over(corpus, monkeypatch):
    heartbeats, create = [], runner.Heartbeat
    monkeypatch.setattr(
        runner, "Heartbeat", lambda *given: heartbeats.append(create(*given)) or heartbeats[0]
    )

    def take_over():
        (heartbeat,) = heartbeats
        with heartbeat._writing:
            rival = replace(NOBODY, host="elsewhere", pid=1)
            write_status(own_folder("m"), replace(heartbeat.status, process=rival))
        wait_until(lambda: heartbeat._is_superseded)

    slow = SlowChore(monkeypatch, recording, "quick_scores", then=take_over)
    run = run_here("m", corpus, epochs=ROUNDS)
    assert slow.has_ended
    assert not store.current_snapshot(run.folder) and not run.report()["score_history"]


KILL_IN_THE_THIRD_CHECKPOINT = f"""
import os
from wvtui.engine.runs import recording
from wvtui.engine.training import fitting

def describe(snapshot, *arguments, calls=[], describe=fitting.describe):
    calls.append(snapshot)
    if len(calls) == 3 and "KILL" in os.environ:
        os.kill(os.getpid(), {int(signal.SIGKILL)})
    describe(snapshot, *arguments)

fitting.describe, recording.Pace.is_due = describe, True
"""


@pytest.mark.slow
def test_a_kill_while_the_thread_writes_costs_only_time(tmp_path, monkeypatch):
    (corpus := tmp_path / "corpus.txt").write_text(zipf_text(5000))
    stand_in_for_a_gpu(monkeypatch, tmp_path, code=KILL_IN_THE_THIRD_CHECKPOINT)
    train = ("train", corpus, "--dim", 8, "--epochs", 40, "--device", "cuda", "--foreground")
    killed = subprocess.run(command(*train, "--name", "m"), env=os.environ | {"KILL": "1"})
    assert killed.returncode == -signal.SIGKILL
    assert find_run("m").status().state == State.INTERRUPTED
    assert 0 < open_model("m").progress < 1

    report = wvtui_json(*train, "--name", "m", "--resume", run=wvtui_process)
    assert NAME in report["device"]
    assert (np.diff([point["progress"] for point in report["history"]]) > 0).all()
    wvtui_json(*train, "--name", "straight", run=wvtui_process)
    assert open_model("m").vectors.tobytes() == open_model("straight").vectors.tobytes()
