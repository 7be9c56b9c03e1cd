"""The manual's batch scripts, under the signals that SLURM 22.05 was seen to send.

A cancel, a requeue, a preemption and the time limit are all SIGCONT and SIGTERM. With
proctrack/cgroup only the script gets them, and with proctrack/linuxproc all its descendants too.
`--signal=B:USR1` reaches only the script. When it ends, proctrack/cgroup kills the rest.
"""

import os
import re
import shlex
import signal
from contextlib import contextmanager

import pytest

from tests.engine.runs.running import ENDLESS, QUICK, command
from tests.engine.runs.signalling import assert_stopped_without_loss, launched, progress_beyond
from tests.support import ROOT
from wvtui.engine.runs.run import all_runs
from wvtui.engine.runs.status import State

SCRIPTS = re.findall(r"```bash\n(#!.*?)```", (ROOT / "docs" / "server.md").read_text(), re.DOTALL)
REQUEUING, ARRAY, SWEEP = SCRIPTS
FIRST_RUN = {REQUEUING: "wiki", ARRAY: "wiki-w5", SWEEP: "windows-window=2"}

slow = pytest.mark.slow


class Cluster:
    """Runs a script as it stands. Its `wvtui` adds the options that set the run's length."""

    def __init__(self, folder):
        self._folder, self._calls = folder, folder / "scontrol.log"
        self._calls.touch()
        self._program("scontrol", f'echo "$@" >> {shlex.quote(str(self._calls))}')

    def _program(self, name, line):
        (self._folder / name).write_text(f"#!/bin/sh\n{line}\n")
        (self._folder / name).chmod(0o755)

    @property
    def scontrol_calls(self):
        return self._calls.read_text().splitlines()

    @contextmanager
    def job(self, script, length=ENDLESS):
        options = shlex.join(map(str, length))
        self._program("wvtui", f'exec {shlex.join(command())} "$@" {options}')
        (self._folder / "job.sh").write_text(script)
        environment = os.environ | {
            "PATH": f"{self._folder}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(ROOT),
            "SLURM_JOB_ID": "7",
            "SLURM_ARRAY_TASK_ID": "5",
        }
        with launched(["bash", "job.sh"], cwd=self._folder, env=environment) as job:
            yield job


@pytest.fixture
def cluster(corpus):
    (corpus.parent / "wiki.txt").symlink_to(corpus)
    return Cluster(corpus.parent)


def send(job, *numbers, to_all=False):
    """Returns the script's exit code, having killed whatever outlived it."""
    job.family()
    for number in (signal.SIGCONT, *numbers):
        job.signal_all(number) if to_all else job.process.send_signal(number)
    code = job.process.wait(120)
    job.signal_all(signal.SIGKILL)
    job.wait_until_gone()
    return code


@pytest.mark.parametrize("to_all", [False, pytest.param(True, marks=slow)], ids=["cgroup", "proc"])
@pytest.mark.parametrize(
    "script",
    [REQUEUING, pytest.param(ARRAY, marks=slow), pytest.param(SWEEP, marks=slow)],
    ids=["requeuing", "array", "sweep"],
)
def test_a_preempted_job_loses_nothing_and_goes_on_when_requeued(cluster, script, to_all):
    name, reached = FIRST_RUN[script], 0.0
    for _ in range(2):
        with cluster.job(script) as job:
            reached = progress_beyond(name, reached)
            assert send(job, signal.SIGTERM, to_all=to_all) == 1
        assert_stopped_without_loss(name, reached)
        assert {run.status().state for run in all_runs()} == {State.STOPPED}
        reached = max(run.status().progress for run in all_runs())
    assert not cluster.scontrol_calls  # a cancelled job must not come back


def test_before_its_time_limit_the_job_stops_and_requeues_itself(cluster):
    assert "--signal=B:USR1@" in REQUEUING
    with cluster.job(REQUEUING) as job:
        reached = progress_beyond("wiki")
        send(job, signal.SIGUSR1)
    assert_stopped_without_loss("wiki", reached)
    assert cluster.scontrol_calls == ["requeue 7"]


@slow
def test_a_preemption_right_after_the_warning_loses_nothing(cluster):
    with cluster.job(REQUEUING) as job:
        reached = progress_beyond("wiki")
        send(job, signal.SIGUSR1, signal.SIGTERM)
    assert_stopped_without_loss("wiki", reached)


@slow
@pytest.mark.parametrize("script", SCRIPTS, ids=["requeuing", "array", "sweep"])
def test_an_undisturbed_job_finishes_with_success(cluster, script):
    with cluster.job(script, QUICK) as job:
        assert job.process.wait(300) == 0
    assert {run.status().state for run in all_runs()} == {State.FINISHED}
    assert not cluster.scontrol_calls
