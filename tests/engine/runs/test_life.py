"""A run from start to end, through the real commands and in its own process."""

import os
import signal
import subprocess

import numpy as np
import pexpect
import pytest

from tests.engine.runs.running import ENDLESS, LONG, QUICK, command, training
from tests.support import wait_until, wvtui, wvtui_json, wvtui_process
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs.run import Request, find_run
from wvtui.engine.runs.status import State


def test_from_text_to_neighbours(corpus, new_interpreters):
    report = wvtui_json("train", corpus, "--name", "m", *QUICK)
    assert (report["name"], report["state"], report["progress"]) == ("m", "finished", 1)
    assert report["pid"] != os.getpid() and report["host"]
    assert min(report["seconds"]["prepare"], report["seconds"]["train"]) > 0
    history = report["history"]
    assert history[-1]["progress"] == 1 and history[-1]["loss"] < history[0]["loss"]
    assert all(point["words_per_second"] > 0 for point in history)
    assert [(entry["name"], entry["state"]) for entry in wvtui_json("list")] == [("m", "finished")]
    assert wvtui_json("info", "m")["settings"]["dim"] == 16
    assert len(wvtui_json("nearest", "m", "word1")["neighbours"]) == 10

    assert "in use" in wvtui("train", corpus, "--name", "m", *QUICK, code=1).stderr
    wvtui("train", corpus, "--name", "m", "--resume", *QUICK)
    changed = wvtui("train", corpus, "--name", "m", "--resume", *LONG, code=1)
    assert "another --epochs" in changed.stderr
    wvtui("remove", "m")
    assert wvtui_json("list") == []


def test_pause_stop_and_kill_change_nothing_in_the_result(corpus):
    straight = subprocess.Popen(
        command("train", corpus, "--name", "straight", *LONG),
        env=os.environ | {"PYTHONHASHSEED": "1"},
    )
    wvtui_process(
        "train", corpus, "--name", "m", "--detach", *LONG, env=os.environ | {"PYTHONHASHSEED": "2"}
    )
    run = training("m")
    run.request_file(Request.PAUSE).touch()
    paused = wvtui_json("pause", "m")
    assert paused["state"] == "paused"
    assert "unfinished" in wvtui("nearest", "m", "word1").stderr
    assert run.status().progress == paused["progress"]

    assert wvtui_json("stop", "m")["state"] == "stopped"
    assert straight.wait() == 0
    corpus.unlink()
    wvtui("resume", "m", "--detach")
    os.kill(training("m", paused["progress"]).status().process.pid, signal.SIGKILL)
    wait_until(lambda: run.status().state == State.INTERRUPTED)

    history = wvtui_json("resume", "m")["history"]
    assert (np.diff([point["progress"] for point in history]) > 0).all()
    assert (np.diff([point["lr"] for point in history]) <= 0).all()
    assert open_model("m").vectors.tobytes() == open_model("straight").vectors.tobytes()


@pytest.mark.parametrize(
    ("place", "number"), [("--background", signal.SIGINT), ("--foreground", signal.SIGTERM)]
)
def test_signals_checkpoint_and_stop_and_half_a_model_is_no_success(corpus, place, number):
    arguments = command("train", corpus, "--name", "m", place, *ENDLESS)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        run = training("m")
        reached = run.status().progress
        process.send_signal(signal.SIGUSR1)
        wait_until((run.folder / "current").exists)
        training("m", open_model("m").progress)
        process.send_signal(number)
        assert "wvtui resume m" in process.communicate()[1]
    assert (process.returncode, run.status().state) == (1, State.STOPPED)
    assert open_model("m").progress == run.status().progress > reached


def test_closing_the_terminal_leaves_the_run_going(corpus):
    program, *arguments = command("train", corpus, "--name", "m", *ENDLESS)
    terminal = pexpect.spawn(program, arguments, timeout=120)
    terminal.expect("words/s")
    terminal.kill(signal.SIGHUP)
    terminal.close(force=True)
    training("m", find_run("m").status().progress)
    assert "Stop it first" in wvtui("remove", "m", code=1).stderr


def test_a_diverged_run_fails_with_its_reason(corpus):
    done = wvtui("train", corpus, "--name", "m", "--lr", 1000, *QUICK, code=1)
    assert "lower --lr" in done.stderr
    assert find_run("m").status().state == State.FAILED


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["--min-count", 10**6], 1, "the highest count is"),
        (["--dim", 0], 2, "--dim"),
        (["--algorithm", "glove", "--negative", 3], 2, "no use for --negative"),
        (["nowhere.txt"], 1, "nowhere.txt"),
        (["--name", "../up"], 1, "cannot be a name"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_model(corpus, workspace, arguments, code, cause):
    assert cause in wvtui("train", corpus, "--name", "m", *arguments, code=code).stderr
    assert not list(workspace.glob("models/*"))


def test_standard_input_and_another_models_recipe(corpus):
    wvtui("train", "-", "--name", "piped", "--window", 2, *QUICK, input=corpus.read_text())
    wvtui("train", corpus, "--name", "alike", "--like", "piped", "--threads", 1, "--device", "cpu")
    assert open_model("alike").vectors.tobytes() == open_model("piped").vectors.tobytes()


def test_a_run_in_a_shared_workspace_can_be_watched_but_not_changed(corpus, workspace, tmp_path):
    wvtui("train", corpus, "--name", "m", "--detach", *ENDLESS)
    training("m")
    guest = os.environ | {"WVTUI_HOME": str(tmp_path / "guest"), "WVTUI_PATH": str(workspace)}
    assert wvtui_json("status", "m", env=guest)["state"] == "training"
    assert "only lets you read" in wvtui("stop", "m", env=guest, code=1).stderr


def test_a_method_of_one_step_has_no_loss(corpus):
    report = wvtui_json("train", corpus, "--name", "m", "--algorithm", "svd", "--dim", 8)
    assert (report["state"], report["history"], open_model("m").dim) == ("finished", [], 8)


@pytest.mark.parametrize("command", [["train"], ["sweep", "--vary", "dim=4,5"]])
def test_resuming_a_piped_run_with_other_text_is_refused(tmp_path, command):
    text, call = "one two three\n" * 50, (*command, "--name", "m", "--epochs", 1, "--resume")
    (other := tmp_path / "other.txt").write_text(text.replace("two", "six"))
    wvtui(*call, "-", input=text)
    wvtui(*call, "-", input=text)
    for corpus in (other, "-"):
        assert "another corpus" in wvtui(*call, corpus, input=other.read_text(), code=1).stderr
