"""What a server does to a long run: full disks, changing files, rivals and other hosts."""

import errno
import json
import os
import shutil
import signal
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from tests.engine.runs.running import ENDLESS, LONG, QUICK, command, run_here, training
from tests.support import wait_until, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.jobs.processes import Process
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs import control, creating, host, recording, runner
from wvtui.engine.runs.run import Request, find_run
from wvtui.engine.runs.status import State, read_status, write_status
from wvtui.engine.storage import atomic
from wvtui.engine.training.fitting import Fitting
from wvtui.engine.training.settings import Settings


def assert_ends_as_if_undisturbed(run, corpus):
    runner.execute(run)
    assert run.status().state == State.FINISHED
    assert (np.diff([point["progress"] for point in run.report()["history"]]) > 0).all()
    run_here("straight", corpus)
    assert open_model(run.name).vectors.tobytes() == open_model("straight").vectors.tobytes()


@pytest.mark.parametrize(
    ("pace", "expected"),
    [("is_affordable", [0.25, 0.5, 0.75, 1]), ("is_due", np.arange(1, 13) / 12)],
)
def test_checkpoints_come_by_epoch_and_by_time(corpus, monkeypatch, pace, expected):
    saved = []
    monkeypatch.setattr(Fitting, "save", lambda fitting, *_, **__: saved.append(fitting.progress))
    for name in ("is_affordable", "is_due"):
        monkeypatch.setattr(
            recording.Pace, name, property(lambda _, n=name: n == pace, lambda *_: 0)
        )
    run_here("m", corpus)
    assert saved == pytest.approx(expected)


def test_a_slow_checkpoint_puts_the_next_one_off(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(recording.time, "monotonic", lambda: clock[0])
    pace = recording.Pace(shortest=1, longest=600, per_doubling=15, share=0.025)
    with pace.doing():
        clock[0] += 30
    clock[0] += 1199
    assert not pace.is_affordable and not pace.is_due
    clock[0] += 2
    assert pace.is_affordable and pace.is_due


def test_a_full_disk_fails_the_run_with_its_reason_and_keeps_the_checkpoint(corpus, monkeypatch):
    run = run_here("m", corpus, stop_at=0.3)
    reached, advance = open_model("m").progress, Fitting.advance

    def no_room(path):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    with monkeypatch.context() as full:

        def advance_and_fill(fitting, until):
            full.setattr(atomic, "scratch_beside", no_room)
            return advance(fitting, until)

        full.setattr(Fitting, "advance", advance_and_fill)
        runner.execute(run)
    assert run.status().state == State.FAILED and "Free some space" in run.status().error
    assert open_model("m").progress == reached
    assert_ends_as_if_undisturbed(run, corpus)


def test_a_run_that_diverges_keeps_its_last_good_checkpoint(corpus, monkeypatch):
    run = run_here("m", corpus, stop_at=0.3)
    good, recipe = open_model("m"), run.recipe()
    run.write_recipe(replace(recipe, resolved=replace(recipe.resolved, lr=1000)))
    monkeypatch.setattr("wvtui.engine.runs.inputs._require_same_settings", lambda *_: None)
    runner.execute(run)
    assert run.status().state == State.FAILED and "diverged" in run.status().error
    assert open_model("m").fingerprint == good.fingerprint


def test_a_power_cut_that_empties_the_status_and_tears_the_log(corpus):
    run = run_here("m", corpus, stop_at=0.3)
    (run.folder / "status.json").write_bytes(b"")
    with (run.folder / "history.jsonl").open("ab") as log:
        log.write(b'{"progress": 0.9, "lo\0\0\0')
    assert run.status().state == State.INTERRUPTED
    assert_ends_as_if_undisturbed(run, corpus)


def test_a_requeued_job_keeps_its_text_whatever_became_of_the_file(corpus, tmp_path):
    original = shutil.copy(corpus, tmp_path / "original.txt")
    job = ("train", corpus, "--name", "m", "--resume", "--dim", 8, "--epochs", 4)
    scheduled = os.environ | {"SLURM_JOB_ID": "1"}
    run = run_here("m", corpus, stop_at=0.3)

    corpus.write_text("quite another text " * 100)
    assert "was modified after m began" in wvtui(*job, env=scheduled).stderr
    corpus.unlink()
    assert wvtui_json(*job, env=scheduled)["state"] == "finished"
    assert_ends_as_if_undisturbed(run, original)


@pytest.mark.parametrize(("text", "cause"), [("new words " * 50, "has changed"), (None, "no file")])
def test_without_the_cached_text_only_the_same_file_serves(corpus, workspace, text, cause):
    run, original = run_here("m", corpus, stop_at=0.3), corpus.read_text()
    shutil.rmtree(workspace / "cache")
    corpus.write_text(text) if text else corpus.unlink()
    runner.execute(run)
    assert run.status().state == State.FAILED and cause in run.status().error

    corpus.write_text(original)
    assert_ends_as_if_undisturbed(run, corpus)


def test_a_file_that_changes_while_it_is_read_is_not_cached(corpus, workspace):
    def overwrite(phase, _):
        if phase == "counting":
            corpus.write_text("quite another text")

    with pytest.raises(WvtuiError, match="changed while it was read"):
        prepare_stream([corpus], Settings(), overwrite)
    assert not list(workspace.glob("cache/corpora/*"))


def test_of_several_who_use_one_name_one_trains(corpus):
    rivals = [
        subprocess.Popen(
            command("train", corpus, "--name", "m", "--seed", seed, *QUICK),
            stderr=subprocess.PIPE,
            text=True,
        )
        for seed in range(3)
    ]
    refused = ["is in use" in rival.communicate()[1] for rival in rivals]
    assert [rival.returncode for rival in rivals] == refused and sum(refused) == 2
    assert open_model("m").about.settings["seed"] == refused.index(False)


def test_of_several_who_resume_one_run_one_writes(corpus):
    run = run_here("m", corpus, stop_at=0.001, dim=16, sample=0, epochs=300)
    places = ("--foreground", "--foreground", "--background", "--background")
    rivals = [
        subprocess.Popen(command("resume", "m", place), stderr=subprocess.PIPE, text=True)
        for place in places
    ]
    for rival in rivals:
        said = rival.communicate()[1]
        assert rival.returncode == 0 or "(process " in said, said
    wvtui("train", corpus, "--name", "straight", *LONG)
    assert (np.diff([point["progress"] for point in run.report()["history"]]) > 0).all()
    assert open_model("m").vectors.tobytes() == open_model("straight").vectors.tobytes()


def test_a_suspended_trainer_that_was_replaced_writes_no_more(corpus):
    wvtui("train", corpus, "--name", "m", "--detach", *ENDLESS)
    run = training("m")
    run.request_file(Request.PAUSE).touch()
    wait_until(lambda: run.status().state == State.PAUSED)
    sleeper = run.status().process
    successor = replace(run.status(), process=Process("elsewhere", 1, 1.0, ""))

    def is_replaced():  # a beat that was under way may overwrite the first try
        write_status(run.folder, successor)
        return not sleeper.is_running

    checkpoint = open_model("m").fingerprint
    wait_until(is_replaced)
    assert run.status().process.host == "elsewhere" and open_model("m").fingerprint == checkpoint


ON_ANOTHER_HOST = (
    "import socket; socket.gethostname = lambda: 'node7'; from wvtui.cli.main import main; main()"
)


def test_a_run_on_another_host_is_watched_and_stopped_through_its_folder(corpus):
    python, _, _, *arguments = command("train", corpus, "--name", "m", "--foreground", *ENDLESS)
    with subprocess.Popen([python, "-c", ON_ANOTHER_HOST, *arguments]) as remote:
        assert not training("m").status().process.is_visible
        with subprocess.Popen(command("watch", "m"), stdout=subprocess.PIPE, text=True) as watcher:
            assert "words/s" in watcher.stdout.readline()
            assert "on node7" in wvtui("remove", "m", code=1).stderr
            stopped = wvtui_json("stop", "m")
            assert "stopped" in watcher.communicate()[0]
    assert (stopped["state"], stopped["host"], remote.returncode) == ("stopped", "node7", 1)


def test_a_stranger_with_the_trainers_old_process_id_is_never_signalled(corpus):
    run = run_here("m", corpus, stop_at=0.3)
    with subprocess.Popen(["sleep", "300"]) as stranger:
        process = Process.of(stranger.pid)
        dead = replace(process, started=process.started - 60)
        write_status(run.folder, replace(run.status(), state=State.TRAINING, process=dead))
        for order in ("stop", "pause"):
            assert "it is interrupted" in wvtui(order, "m", code=1).stderr
        wvtui("remove", "m")
        is_untouched = stranger.poll() is None
        stranger.kill()
    assert is_untouched


def test_a_signal_to_a_trainer_that_is_still_starting_is_an_order_too(corpus, new_interpreters):
    run = creating.create_run("m", [corpus], Settings(device="cpu", epochs=1_000_000))
    control.launch(run)
    os.kill(run.status().process.pid, signal.SIGUSR1)
    os.kill(run.status().process.pid, signal.SIGTERM)
    wait_until(lambda: not run.status().state.is_alive)
    assert read_status(run.folder).state == State.STOPPED


@pytest.mark.parametrize(
    ("answer", "warns"),
    [
        ('b true\nas 0\nas 1 "other"', True),
        ('b false\nas 1 "student"\nas 1 "other"', True),
        ('b true\nas 0\nas 1 "student"', False),
        ("b false\nas 0\nas 0", False),
    ],
)
def test_a_host_that_ends_processes_at_logout_is_announced(tmp_path, monkeypatch, answer, warns):
    (tmp_path / "cgroup").write_text("0::/user.slice/user-1000.slice/session-4.scope\n")
    monkeypatch.setattr(host, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(host, "_ASK_LOGIND", ("echo", answer))
    monkeypatch.setenv("LOGNAME", "student")
    assert ("loginctl enable-linger" in (host.logout_warning() or "")) == warns


def test_a_million_events_are_reported_in_a_few_thousand(corpus):
    run = run_here("m", corpus)
    point = run.report()["history"][-1]
    with (run.folder / "history.jsonl").open("w") as log:
        pattern = json.dumps(point | {"progress": "%r"}).replace('"%r"', "%r") + "\n"
        log.writelines(pattern % (n / 10**6) for n in range(1, 10**6 + 1))
    history = find_run("m").report()["history"]
    assert 1000 <= len(history) <= 2001 and history[-1]["progress"] == 1
