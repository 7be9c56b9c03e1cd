"""One run on several ranks, over gloo on the loopback."""

import ipaddress
import os
import signal
import subprocess
import sys

import psutil
import pytest
import torch

from tests.engine.runs.running import ENDLESS, command
from tests.engine.runs.signalling import assert_stopped_without_loss, launched, progress_beyond
from tests.known_answers import known_share
from tests.support import wait_until, wvtui, wvtui_json
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs.run import Request, find_run
from wvtui.engine.runs.status import State
from wvtui.engine.training.distributed.replicas import merged_share


def test_rare_rows_are_summed_and_frequent_ones_averaged():
    shares = merged_share(torch.tensor([0.0, 1.0, 1000.0]), ranks=4).tolist()
    assert shares[0] == pytest.approx(1) and shares[2] == pytest.approx(1 / 4)
    assert shares[0] > shares[1] > shares[2]


@pytest.mark.slow
def test_two_ranks_find_the_known_answers():
    report = wvtui_json("train", "sample-en", "--name", "m", "--device", "cpu:0,1")
    assert report["device"].startswith("2 ranks")
    assert known_share(open_model("m")) > 0.7


@pytest.mark.slow
def test_torchruns_ranks_are_one_run(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    training = ["train", "sample-en", "--name", "m", "--device", "cpu"]
    subprocess.run([*torchrun, "-m", "wvtui", *training], check=True, timeout=300)
    assert [(entry["name"], entry["state"]) for entry in wvtui_json("list")] == [("m", "finished")]
    assert wvtui_json("status", "m")["device"].startswith("2 ranks")
    assert known_share(open_model("m")) > 0.7


@pytest.mark.slow
def test_a_lost_rank_ends_the_run_resumably(new_interpreters):
    wvtui("train", "sample-en", "--name", "m", "--device", "cpu:0,1", "--epochs", 100, "--detach")
    run = find_run("m")
    try:
        wait_until((run.folder / "current").exists)
        [follower] = psutil.Process(run.status().process.pid).children()
        follower.kill()
        wait_until(lambda: not run.status().state.is_alive, seconds=30)
    finally:
        run.request_file(Request.STOP).touch()
    assert run.status().state == State.INTERRUPTED and "was lost" in run.status().error
    assert 0 < open_model("m").progress < 1
    assert wvtui_json("resume", "m", "--device", "cpu")["state"] == "finished"
    assert known_share(open_model("m")) > 0.7


def on_two_local_ranks(corpus, **environment):
    arguments = ("--name", "m", "--foreground", *ENDLESS, "--device", "cpu:0,1")
    return launched(command("train", corpus, *arguments), env=os.environ | environment)


@pytest.mark.slow
def test_local_ranks_stay_on_the_loopback_whatever_the_site_has_set(corpus):
    site = {"GLOO_SOCKET_IFNAME": "site0", "NCCL_SOCKET_IFNAME": "site0", "NCCL_NET": "IB"}
    site |= {"NCCL_COMM_ID": "127.0.0.1:1", "NCCL_RAS_ADDR": "127.0.0.1:2"}
    with on_two_local_ranks(corpus, **site) as leader:
        progress_beyond("m")
        [follower] = psutil.Process(leader.process.pid).children()
        inherited = {name: value for name, value in follower.environ().items() if name in site}
        hosts = {link.laddr.ip for rank in leader.family() for link in rank.net_connections()}
    loopback = inherited.pop("GLOO_SOCKET_IFNAME")
    assert loopback in ("lo", "lo0")
    assert inherited == {"NCCL_SOCKET_IFNAME": f"={loopback}", "NCCL_NET": "Socket"}
    assert hosts and all(ipaddress.ip_address(host).is_loopback for host in hosts)


@pytest.mark.slow
def test_local_ranks_survive_a_hang_up_and_stop_when_any_gets_sigterm(corpus):
    with on_two_local_ranks(corpus) as leader:
        progress_beyond("m")
        leader.signal_all(signal.SIGHUP)
        beat = find_run("m").status().heartbeat
        wait_until(lambda: find_run("m").status().heartbeat > beat + 2)
        reached = progress_beyond("m")
        [follower] = psutil.Process(leader.process.pid).children()
        follower.terminate()
        assert leader.wait_until_gone() == 1
    assert_stopped_without_loss("m", reached)


@pytest.mark.slow
def test_sigterm_to_all_while_local_ranks_start_is_a_stop_and_no_failure(corpus, workspace):
    with on_two_local_ranks(corpus) as leader:
        wait_until((workspace / "models" / "m").exists)
        wait_until(lambda: find_run("m").status().phase == "starting the ranks")
        wait_until(lambda: len(leader.family()) > 1)
        leader.signal_all(signal.SIGTERM)
        leader.wait_until_gone()
    assert find_run("m").status().state == State.STOPPED


def test_a_method_for_one_device_refuses_several():
    arguments = ("sample-en", "--name", "m", "--algorithm", "glove", "--device", "cpu:0,1")
    assert "trains on one device" in wvtui("train", *arguments, code=1).stderr
