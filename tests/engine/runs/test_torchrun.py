"""However torchrun ends, the run ends with a checkpoint and a true state, and no rank is left."""

import os
import signal
import socket
import sys

import pexpect
import psutil
import pytest

from tests.engine.runs.running import ENDLESS, QUICK, command
from tests.engine.runs.signalling import (
    Launcher,
    assert_stopped_without_loss,
    launched,
    progress_beyond,
)
from tests.support import wait_until
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs.run import find_run
from wvtui.engine.runs.status import State

TORCHRUN = (sys.executable, "-m", "torch.distributed.run", "--local-addr=127.0.0.1")


@pytest.fixture(autouse=True)
def loopback(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")


def training(corpus, length=ENDLESS):
    return command("train", corpus, "--name", "m", "--resume", *length)


def torchrun_command(program, *options, ranks=2):
    meeting = ("--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", f"--nproc-per-node={ranks}")
    return [*TORCHRUN, *meeting, *options, "--no-python", *program]


def torchrun(program, *options, ranks=2):
    return launched(torchrun_command(program, *options, ranks=ranks))


def two_machines(program):
    with socket.create_server(("127.0.0.1", 0)) as free:
        meeting = ("--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}")
    return [
        launched([*TORCHRUN, "--nnodes=2", f"--node-rank={n}", *meeting, "--no-python", *program])
        for n in range(2)
    ]


def rank(agent, number):
    children = psutil.Process(agent.process.pid).children()
    return next(child for child in children if child.environ().get("RANK") == str(number))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((f"SIG{name}", ()) for name in ("HUP", "USR1", "TERM", "INT", "QUIT", "KILL")),
        ("SIGUSR1", ("--signals-to-handle=SIGTERM,SIGUSR1",)),
    ],
)
def test_a_signal_to_torchrun_stops_the_run_at_a_checkpoint(corpus, name, options):
    with torchrun(training(corpus), *options) as agent:
        reached = progress_beyond("m")
        assert len(agent.family()) >= 3
        agent.process.send_signal(signal.Signals[name])
        assert agent.wait_until_gone() != 0
    assert_stopped_without_loss("m", reached)


@pytest.mark.slow
def test_closing_torchruns_terminal_stops_the_run_at_a_checkpoint(corpus):
    program, *arguments = torchrun_command(training(corpus))
    with pexpect.spawn(program, arguments, timeout=120) as terminal:
        terminal.expect("words/s")
        agent, reached = Launcher(terminal), progress_beyond("m")
        assert len(agent.family()) >= 3
        terminal.ptyproc.fileobj.close()  # pexpect's own `close` would send further signals
        agent.wait_until_gone()
    assert_stopped_without_loss("m", reached)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGHUP", "SIGUSR1"])
def test_a_single_rank_behind_a_wrapper_script_stops_too(corpus, name):
    wrapper = ["bash", "-c", 'trap : HUP; "$@"; exit $?', "wrapper"]
    with torchrun([*wrapper, *training(corpus)], ranks=1) as agent:
        reached = progress_beyond("m")
        assert len(agent.family()) >= 3
        agent.process.send_signal(signal.Signals[name])
        agent.wait_until_gone()
    assert_stopped_without_loss("m", reached)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGHUP", "SIGUSR1"])
def test_the_end_of_another_machines_torchrun_stops_the_run(corpus, name):
    machines = two_machines(training(corpus))
    with machines[0] as first, machines[1] as second:
        reached = progress_beyond("m")
        assert len(second.family()) >= 2
        second.process.send_signal(signal.Signals[name])
        first.wait_until_gone()
        second.wait_until_gone()
    assert_stopped_without_loss("m", reached)


@pytest.mark.slow
@pytest.mark.parametrize("finishes", [True, False])
def test_on_every_machine_only_a_finished_run_is_a_success(corpus, finishes):
    machines = two_machines(training(corpus, QUICK if finishes else ENDLESS))
    with machines[0] as first, machines[1] as second:
        if not finishes:
            progress_beyond("m")
            rank(first, 0).terminate()
        assert [first.wait_until_gone(), second.wait_until_gone()] == [int(not finishes)] * 2


@pytest.mark.slow
def test_sigusr1_to_the_ranks_does_not_stop_them_but_a_killed_rank_interrupts(corpus):
    with torchrun(training(corpus)) as agent:
        reached = progress_beyond("m")
        for number in range(2):
            rank(agent, number).send_signal(signal.SIGUSR1)
        wait_until((find_run("m").folder / "current").exists)
        wait_until(lambda: open_model("m").progress >= reached)
        progress_beyond("m", open_model("m").progress)
        rank(agent, 1).kill()
        assert agent.wait_until_gone() == 1
    assert find_run("m").status().state == State.INTERRUPTED
    assert open_model("m").progress >= reached


@pytest.mark.slow
def test_ranks_do_not_wait_to_meet_once_torchrun_is_gone(corpus, tmp_path):
    held = ["bash", "-c", 'until [ -e "$0" ]; do sleep 0.05; done; exec "$@"', tmp_path / "go"]
    with torchrun([*held, *training(corpus)]) as agent:
        wait_until(lambda: len(psutil.Process(agent.process.pid).children()) == 2)
        first = rank(agent, 0)
        agent.family()
        agent.process.kill()
        agent.process.wait()
        if first.ppid() != 1:
            pytest.skip("orphans do not go to init here")
        (tmp_path / "go").touch()
        agent.wait_until_gone()


def test_without_torchrun_a_run_in_the_foreground_survives_a_hang_up_and_its_parent(corpus):
    with launched(["bash", "-c", '"$@" --foreground & wait', "shell", *training(corpus)]) as shell:
        progress_beyond("m")
        assert len(shell.family()) >= 2
        os.killpg(shell.process.pid, signal.SIGHUP)
        assert shell.process.wait() == -signal.SIGHUP
        beat = find_run("m").status().heartbeat
        wait_until(lambda: find_run("m").status().heartbeat > beat + 1)
        assert find_run("m").status().state == State.TRAINING
