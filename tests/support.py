"""Helpers that tests of several layers share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from tests.in_process import run_main
from wvtui.engine.storage.about import About
from wvtui.engine.storage.home import own_folder
from wvtui.engine.storage.vocabulary import WordTable
from wvtui.engine.vectors.store import describe, new_snapshot, open_store, write_vectors

ROOT = Path(__file__).parents[1]


def real_data(relative):
    """A published corpus, vector file or benchmark. docs/development.md lists them."""
    path = Path(os.environ.get("WVTUI_TEST_DATA", ROOT.parent / "shared" / "data")) / relative
    if not path.exists():
        pytest.skip(f"needs {relative} in the folder that WVTUI_TEST_DATA names")
    return path


def store_model(vectors, name="tiny", counts=None, **about):
    """Put a model, given as {word: vector}, into the workspace."""
    matrix = np.array(list(vectors.values()), np.float32)
    with new_snapshot(own_folder(name)) as snapshot:
        write_vectors(snapshot, [matrix], matrix.shape[1])
        counts = None if counts is None else np.array(counts)
        describe(snapshot, WordTable.of(list(vectors)), counts, About.from_record(about))
    return open_store(own_folder(name))


def wvtui(*arguments, code=0, **options):
    """Run a command in this process, and check its exit code. It takes `input`, `env` and `cwd`."""
    return _checked(run_main(list(map(str, arguments)), **options), code)


def wvtui_process(*arguments, code=0, **options):
    """The same in a new interpreter, where the process is the point: imports, limits, signals."""
    command = [sys.executable, "-m", "wvtui", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    return _checked(done, code)


def _checked(done, code):
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def wvtui_json(*arguments, run=wvtui, **options):
    output = run(*arguments, "--json", **options).stdout
    return json.loads(output, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result
