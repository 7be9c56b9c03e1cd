import os
import signal
import time
from pathlib import Path

import pytest

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.jobs.child import JobCrashed, run_job
from wvtui.engine.storage.atomic import building

HERE = "tests.engine.jobs.test_child"

pytestmark = pytest.mark.usefixtures("new_interpreters")


def doubling(number, progress):
    print("what a library prints")
    progress("doubling", 0.5)
    if number is None:
        raise WvtuiError("No number.")
    return 2 * number


def crashing(progress):
    signal.raise_signal(signal.SIGKILL)


def endless(folder, progress):
    with building(Path(folder) / "result"):
        progress(str(os.getpid()), None)
        time.sleep(600)


def test_a_job_reports_progress_and_returns():
    reports = []
    assert run_job(f"{HERE}:doubling", lambda *report: reports.append(report), number=21) == 42
    assert ("doubling", 0.5) in reports


def test_a_jobs_message_reaches_the_caller():
    with pytest.raises(WvtuiError, match=r"^No number\.$"):
        run_job(f"{HERE}:doubling", number=None)


def test_a_crash_is_named():
    with pytest.raises(JobCrashed, match="Killed"):
        run_job(f"{HERE}:crashing")


def test_cancelling_ends_the_child_and_leaves_nothing_half_made(tmp_path):
    def cancel(phase, done):
        if phase.isdigit():
            raise InterruptedError(phase)

    with pytest.raises(InterruptedError) as cancelled:
        run_job(f"{HERE}:endless", cancel, folder=str(tmp_path))
    with pytest.raises(ProcessLookupError):
        os.kill(int(str(cancelled.value)), 0)
    assert not list(tmp_path.iterdir())
