"""Runs for tests: in processes of their own, or in the test's, up to a chosen point."""

import sys
from unittest.mock import patch

from tests.support import wait_until
from wvtui.engine.runs import creating, runner
from wvtui.engine.runs.own_benchmarks import load_own
from wvtui.engine.runs.recording import Recorder
from wvtui.engine.runs.run import Request, find_run
from wvtui.engine.runs.status import State
from wvtui.engine.storage.home import own_folder
from wvtui.engine.training.fine_tuning import settings_after
from wvtui.engine.training.settings import Settings

SMALL = ("--dim", 16, "--threads", 1, "--device", "cpu", "--sample", 0)
QUICK = (*SMALL, "--epochs", 3)
LONG = (*SMALL, "--epochs", 300)
ENDLESS = (*SMALL, "--epochs", 1_000_000)


def training(name, beyond=0.0):
    """Wait until the run has come so far."""
    wait_until((own_folder(name) / "status.json").exists)
    run = find_run(name)
    wait_until(lambda: (now := run.status()).progress > beyond or now.state == State.FAILED)
    assert run.status().state == State.TRAINING
    return run


def command(*arguments):
    return [sys.executable, "-m", "wvtui", *map(str, arguments)]


def run_here(name, corpus, base=None, stop_at=None, benchmarks=(), **values):
    values = {"threads": 1, "device": "cpu"} | values
    settings = (
        settings_after(base, values) if base else Settings(**{"dim": 8, "epochs": 4} | values)
    )
    own = load_own(list(map(str, benchmarks)))
    run, record = creating.create_run(name, [corpus], settings, base, own), Recorder.record

    def record_and_stop(recorder, loss_sum):
        record(recorder, loss_sum)
        if stop_at is not None and recorder._fitting.progress >= stop_at:
            run.request_file(Request.STOP).touch()

    with patch.object(Recorder, "record", record_and_stop):
        runner.execute(run)
    return run
