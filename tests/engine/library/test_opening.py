import os
import subprocess
import sys

import numpy as np
import pexpect
import pytest

from tests.engine.io.saving import zipped
from tests.engine.vectors.files import as_dict, saved, words_of
from tests.support import real_data, store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.library.exchange import import_model
from wvtui.engine.library.opening import open_model

TEXT = "3 2\na 1 0\nb 0 1\nc 1 1\n"


def test_a_file_is_converted_once_and_again_when_it_changes(workspace):
    path = saved(TEXT, "v.txt")
    first = open_model(str(path))
    assert open_model(str(path)).fingerprint == first.fingerprint
    assert open_model(str(path), limit=2).folder == first.folder
    path.write_text("z 5 5\n")
    assert as_dict(open_model(str(path))) == {"z": [5, 5]}
    assert len(list(workspace.glob("cache/vectors/*"))) == 1


def test_a_limited_conversion_is_not_taken_for_the_whole():
    path = str(saved(TEXT))
    assert words_of(open_model(path, limit=2)) == ["a", "b"]
    assert words_of(open_model(path)) == ["a", "b", "c"]


def test_a_name_comes_before_a_file_and_a_folder_opens_by_its_path(monkeypatch):
    model = store_model({"stored": [1]})
    monkeypatch.chdir(saved(TEXT, "tiny").parent)
    assert words_of(open_model("tiny")) == ["stored"]
    assert words_of(open_model(str(model.folder.parents[1]))) == ["stored"]


@pytest.mark.parametrize("reference", ["nowhere", "", "~nobody-here/x", "x" * 5000, "a\0b"])
def test_an_unknown_model_gets_a_message(reference):
    with pytest.raises(WvtuiError, match="There is no model or file"):
        open_model(reference)


def test_an_address_is_not_fetched_for_a_lookup(site):
    with pytest.raises(WvtuiError, match="wvtui import"):
        open_model(f"{site.address}/v.txt")
    assert not site.requests


def test_at_a_terminal_the_user_picks_from_a_zip():
    archive = saved(zipped({"1d.txt": "a 7\n", "2d.txt": "a 8 9\n"}))
    arguments = ["-m", "wvtui", "vector", str(archive), "a"]
    with pexpect.spawn(sys.executable, arguments, timeout=120) as child:
        child.expect(r"2  2d\.txt\s+Which")
        child.sendline("2")
        child.expect("8.0\t9.0")


def test_a_class_shares_one_copy_without_writing_to_it(workspace, tmp_path, monkeypatch):
    path = str(saved(TEXT))
    converted = open_model(path)
    store_model({"a": [1, 0], "b": [1, 1]}, "big")
    before = {path: path.stat().st_mtime_ns for path in workspace.rglob("*")}
    monkeypatch.setenv("WVTUI_PATH", str(workspace))
    monkeypatch.setenv("WVTUI_HOME", str(tmp_path / "student"))
    assert wvtui_json("nearest", "big", "a")["neighbours"][0]["word"] == "b"
    assert open_model(path).folder == converted.folder
    assert "only lets you read" in wvtui("remove", "big", "--yes", code=1).stderr
    assert before == {path: path.stat().st_mtime_ns for path in workspace.rglob("*")}
    assert not (tmp_path / "student").exists()


def test_a_cancelled_import_leaves_no_model(workspace):
    path = saved("".join(f"w{row} 1 2\n" for row in range(500_000)))

    def cancel(phase, done):
        if phase == "reading":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_model(str(path), "half", progress=cancel)
    assert not list(workspace.glob("models/*"))


def test_the_shell_completes_model_names():
    store_model({"a": [1]}, "wiki-w5")
    asking = {
        "_WVTUI_COMPLETE": "complete_bash",
        "COMP_WORDS": "wvtui nearest wi",
        "COMP_CWORD": "2",
    }
    assert wvtui(env=os.environ | asking).stdout.split() == ["wiki-w5", "wiki-mini"]


def test_converting_keeps_numba_out_of_the_caller():
    path = saved("".join(f"w{row} 1 2\n" for row in range(150_000)))
    script = (
        "import sys, wvtui; assert len(wvtui.load(sys.argv[1])) == 150_000\n"
        "assert not {'numba', 'torch', 'scipy', 'requests'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True)


@pytest.mark.slow
def test_glove_opens_as_published():
    model = open_model(str(real_data("vectors/glove.6B.50d.txt.xz")))
    assert (len(model), model.dim, model.notices) == (400_000, 50, [])
    moron, idiot = model.unit_vectors([model.words.row("moron"), model.words.row("idiot")])
    assert 1 - np.dot(moron, idiot) == pytest.approx(0.56949, abs=1e-5)
