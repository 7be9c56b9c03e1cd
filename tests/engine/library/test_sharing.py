"""What other users of a server can read: nothing, until it is shared, and then no text."""

import grp
import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.engine.runs.running import QUICK, run_here
from tests.support import ROOT, store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.library import sharing
from wvtui.engine.library.cleaning import clean_workspace, remove_models
from wvtui.engine.library.indexing import build_index
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs import creating, runner
from wvtui.engine.storage.atomic import replacing
from wvtui.engine.training.settings import Settings

STRANGER = 54321
AS_STRANGER = f"""
import contextlib, io, os, sys
from wvtui.cli.main import main

# First as root, for the imports: the stranger may not be able to reach this Python.
for sys.argv in (["wvtui", "info", "absent"], list(sys.argv)):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        with contextlib.suppress(SystemExit):
            main()
os.setgroups([]), os.setgid({STRANGER}), os.setuid({STRANGER})
main()
"""


@pytest.fixture(params=[0o022, 0o002, 0o077], ids=lambda umask: f"umask{umask:03o}")
def umask(request):
    usual = os.umask(request.param)
    yield request.param
    os.umask(usual)


def open_to_others(folder, bits=0o005):
    """The files that another user could read, if only they knew the names."""
    if not folder.stat().st_mode & bits & 0o011:
        return []
    files = [p for p in folder.iterdir() if p.is_file() and p.stat().st_mode & bits & 0o044]
    below = [file for p in folder.iterdir() if p.is_dir() for file in open_to_others(p, bits)]
    return files + below


def text_among(files):
    return [p for p in files if {"corpora", "inputs", "ngrams", "pairs"} & set(p.parts)]


def legacy(workspace):
    shutil.copytree(ROOT / "tests/stored/format-1", workspace)
    (workspace / "models/glove/inputs").mkdir()
    (workspace / "models/glove/inputs/piped-1").write_text("a secret")
    for path in (workspace, *workspace.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


def test_a_new_workspace_is_its_owners_alone(corpus, workspace, umask):
    run_here("run", corpus, algorithm="glove")
    assert stat.S_IMODE(workspace.stat().st_mode) == 0o700
    workspace.chmod(0o755)  # as if the user had made the folder
    assert open_to_others(workspace, 0o055) == []


def test_any_command_closes_the_text_of_an_open_workspace_and_leaves_its_models(workspace):
    legacy(workspace)
    assert len(text_among(open_to_others(workspace))) > 20
    wvtui("list")
    files = open_to_others(workspace, 0o055)
    assert text_among(files) == []
    assert workspace / "models/glove/snapshots/000001/vectors.npy" in files


def test_sharing_opens_one_model_and_its_text_only_when_asked(corpus, workspace, umask):
    run_here("private", corpus, phrases=True)
    folder = run_here("shared", corpus, algorithm="doc2vec", phrases=True).folder
    assert not sharing.share("shared").text
    wanted = {path for path in folder.rglob("*") if path.is_file() and path.name != "log.txt"}
    assert set(open_to_others(workspace)) == wanted

    assert sharing.share("shared", text=True).text
    assert set(open_to_others(workspace)) - wanted - {folder / "shared-text"} == {
        path for path in sharing.own_text(folder).rglob("*") if path.is_file()
    }
    sharing.unshare("shared")
    assert open_to_others(workspace, 0o055) == []


def test_what_a_shared_run_writes_later_is_shared_too(corpus, workspace, umask):
    run = creating.create_run("run", [corpus], Settings(dim=8, epochs=2, phrases=True))
    sharing.share("run")
    runner.execute(run)
    index = build_index(open_model("run")).folder
    wanted = {p for top in (run.folder, index) for p in top.rglob("*") if p.is_file()}
    assert wanted - set(open_to_others(workspace)) == {run.folder / "log.txt"}
    assert text_among(open_to_others(workspace)) == []
    reachable = {p for file in open_to_others(workspace) for p in (file, *file.parents[:3])}
    assert not [p for p in reachable if p.is_relative_to(workspace) and p.stat().st_mode & 0o022]


def test_the_text_is_open_only_as_far_as_a_model_that_was_shared_with_it(corpus, workspace):
    run_here("first", corpus)
    run_here("second", corpus)
    sharing.share("second")
    sharing.share("first", text=True)
    assert "shared with first" in sharing.unshare("second").notices[0]
    assert text_among(open_to_others(workspace))
    sharing.share("first", group=grp.getgrgid(os.getegid()).gr_name)
    assert open_to_others(workspace) == [] and text_among(open_to_others(workspace, 0o050))
    sharing.share("second")
    (open_model("first").folder / "model.json").write_text("damaged")
    assert not sharing.unshare("first").text
    assert text_among(open_to_others(workspace, 0o055)) == []


def test_an_index_does_not_open_a_workspace_that_its_owner_has_closed(workspace):
    legacy(workspace)
    workspace.chmod(0o700)
    build_index(open_model("imported"))
    assert open_to_others(workspace, 0o055) == []


def test_sharing_exposes_nothing_that_a_closed_workspace_has_hidden(workspace):
    legacy(workspace)
    workspace.chmod(0o700)
    assert "expected.json in" in sharing.share("imported").notices[0]
    assert {path.relative_to(workspace).parts[1] for path in open_to_others(workspace, 0o055)} == {
        "imported"
    }


def test_sharing_gives_a_model_of_format_1_its_phrases(workspace):
    legacy(workspace)
    sharing.share("doc2vec")
    shutil.rmtree(workspace / "cache")
    assert wvtui_json("documents", "doc2vec", "New York")["documents"]


def test_sharing_with_a_group_keeps_the_others_out(workspace):
    folder = store_model({"a": [1, 0]}).folder.parents[1]
    sharing.share("tiny")
    group = grp.getgrgid(os.getegid()).gr_name
    assert wvtui_json("share", "tiny", "--group", group)["group"] == group
    assert stat.S_IMODE(folder.stat().st_mode) == 0o750
    assert "no group 'no-such'" in wvtui("share", "tiny", "--group", "no-such", code=2).stderr


def test_a_folder_that_keeps_the_others_out_is_named_and_left_alone(tmp_path):
    store_model({"a": [1, 0]})
    tmp_path.chmod(0o700)
    assert "`chmod go+x`" in sharing.share("tiny").notices[0]
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700


def test_what_cannot_be_shared_is_refused():
    store_model({"a": [1, 0]})
    with pytest.raises(WvtuiError, match="no cached text"):
        sharing.share("tiny", text=True)
    with pytest.raises(WvtuiError, match="no model, run or download named 'wiki-mini'"):
        sharing.share("wiki-mini")


def test_remove_tells_of_the_text_that_stays_and_closes_it(corpus, workspace):
    run_here("first", corpus)
    run_here("second", corpus)
    sharing.share("first", text=True)
    sharing.share("second")
    assert "stays in the cache" in (told := remove_models(["first"])) and "for second" in told
    assert text_among(open_to_others(workspace)) == []
    assert "`wvtui clean` frees it" in wvtui("remove", "second").stderr
    clean_workspace()
    assert not list((workspace / "cache/corpora").iterdir())
    store_model({"a": [1, 0]})
    assert remove_models(["tiny"]) is None


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_replacing_a_file_keeps_its_mode(tmp_path, umask, mode):
    (path := tmp_path / "out.txt").write_text("old")
    path.chmod(mode)
    with replacing(path) as file:
        assert not os.fstat(file.fileno()).st_mode & ~mode & 0o077
        file.write(b"new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become a second user")
def test_a_second_user_reads_nothing_private_and_uses_what_is_shared(corpus, monkeypatch):
    with tempfile.TemporaryDirectory() as top:
        Path(top).chmod(0o755)
        monkeypatch.setenv("WVTUI_HOME", workspace := f"{top}/owner")
        theirs = os.environ | {"WVTUI_HOME": f"{top}/stranger", "WVTUI_PATH": workspace}

        def stranger(*arguments):
            command = [sys.executable, "-c", AS_STRANGER, *arguments]
            done = subprocess.run(command, env=theirs, capture_output=True, text=True)
            assert "Traceback" not in done.stderr
            return done.stdout if done.returncode == 0 else done.stderr

        def readable():
            files = [str(path) for path in Path(workspace).rglob("*") if path.is_file()]
            script = 'for file; do cat "$file" >/dev/null 2>&1 && echo "$file"; done'
            as_other = {"user": STRANGER, "group": STRANGER, "extra_groups": [], "cwd": "/"}
            done = subprocess.run(["sh", "-c", script, "sh", *files], **as_other, stdout=-1)
            return [Path(line).relative_to(workspace) for line in done.stdout.decode().split()]

        corpus.chmod(0o600)
        wvtui("train", "-", "--name", "piped", *QUICK, input=corpus.read_text()[:50_000])
        run_here("talks", corpus, algorithm="doc2vec", phrases=True)
        word = open_model("talks").words[0]
        assert readable() == []
        assert "its owner can run `wvtui share talks`" in stranger("nearest", "talks", word)
        assert json.loads(stranger("list", "--json")) == []

        wvtui("share", "talks")
        assert {path.parts[:2] for path in readable()} == {("models", "talks")}
        assert [entry["name"] for entry in json.loads(stranger("list", "--json"))] == ["talks"]
        assert json.loads(stranger("nearest", "talks", word, "--json"))["neighbours"]
        assert json.loads(stranger("status", "talks", "--json"))["history"]
        assert "does not share it" in stranger("status", "piped")

        def found():
            return json.loads(stranger("documents", "talks", word, "--json"))["documents"][0]

        assert found()["text"] == ""
        assert "`wvtui share talks --text`" in stranger("why", "talks", word)
        wvtui("share", "talks", "--text")
        assert found()["text"] != ""
