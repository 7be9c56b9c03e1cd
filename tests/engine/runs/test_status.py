"""What readers make of a run's folder, whatever state its writer left it in."""

import json
import os
import time
from dataclasses import replace

import pytest

from wvtui.engine.jobs.processes import Process
from wvtui.engine.runs import creating, runner
from wvtui.engine.runs.events import Log, append_event, latest_events, read_events
from wvtui.engine.runs.status import SILENCE_SECONDS, State, Status, read_status, write_status
from wvtui.engine.training.settings import Settings


def test_a_torn_last_event_is_passed_over(tmp_path):
    append_event(tmp_path, Log.HISTORY, {"progress": 0.5})
    with (tmp_path / "history.jsonl").open("a") as file:
        file.write('{"progress": 0.')
    assert read_events(tmp_path, Log.HISTORY) == [{"progress": 0.5}]
    assert latest_events(tmp_path, Log.HISTORY, 5) == [{"progress": 0.5}]


def test_a_long_log_is_thinned_evenly_and_keeps_its_ends(tmp_path):
    lines = (json.dumps({"n": n, "loss": 2.123456789}) + "\n" for n in range(100_000))
    (tmp_path / "history.jsonl").write_text("".join(lines))
    numbers = [event["n"] for event in read_events(tmp_path, Log.HISTORY, most=200)]
    assert 100 <= len(numbers) <= 201 and numbers == sorted(set(numbers))
    assert (numbers[0], numbers[-1]) == (0, 99_999)


def test_a_reused_process_id_is_not_the_trainer(tmp_path):
    this = Process.of(os.getpid())
    write_status(tmp_path, Status(State.TRAINING, this))
    assert read_status(tmp_path).state == State.TRAINING
    write_status(tmp_path, Status(State.TRAINING, replace(this, started=this.started - 60)))
    assert read_status(tmp_path).state == State.INTERRUPTED


def test_a_trainer_on_another_host_lives_as_long_as_its_heartbeat(tmp_path, monkeypatch):
    write_status(tmp_path, Status(State.TRAINING, Process("elsewhere", 2**22 + 1, 1.0, "")))
    assert read_status(tmp_path).state == State.TRAINING
    later = time.time() + SILENCE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert read_status(tmp_path).state == State.INTERRUPTED


@pytest.mark.parametrize(
    ("error", "reason"),
    [(RuntimeError("a broken kernel"), "a broken kernel"), (OSError(122, "Over"), "your quota")],
)
def test_a_worker_that_raises_fails_the_run_with_the_reason(tmp_path, monkeypatch, error, reason):
    def fail(*_):
        raise error

    monkeypatch.setattr("wvtui.engine.training.cpu.word2vec._span_kernel", lambda cbow: fail)
    (tmp_path / "corpus.txt").write_text("a b c " * 50)
    run = creating.create_run("m", [tmp_path / "corpus.txt"], Settings(device="cpu"))
    runner.execute(run)
    assert run.status().state == State.FAILED
    assert reason in run.status().error
