"""The wheel holds all that a user needs, far from the checkout."""

import os
import subprocess
import sys
import sysconfig
import venv

import pexpect
import pytest

from tests.support import ROOT


@pytest.mark.slow
def test_an_installed_wheel_trains_searches_and_opens(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def run(*command):
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", ROOT)
    (wheel,) = tmp_path.glob("dist/*.whl")
    venv.create("elsewhere")
    python, program = (str(tmp_path / "elsewhere" / "bin" / name) for name in ("python", "wvtui"))
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    # It borrows the dependencies, but not the link to the checkout, which is a .pth file too.
    (packages,) = tmp_path.glob("elsewhere/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import wvtui; print(wvtui.__file__)").startswith(str(packages))

    run(program, "train", "sample-en", "--name", "first", "--device", "cpu")
    assert "tokyo" in run(program, "analogy", "first", "france", "paris", "japan")
    assert "queen" in run(program, "nearest", "wiki-mini", "king - man + woman")
    assert "ws353" in run(program, "eval", "wiki-mini")
    assert "text8" in run(program, "download")
    with pexpect.spawn(program, env=os.environ | {"TERM": "xterm-256color"}, timeout=120) as app:
        app.expect_exact("Type a word")
        app.send("king")
        app.expect_exact("queen")
