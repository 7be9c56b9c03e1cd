"""numba's cache never serves old code, and never stands in the way."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT

HELPER = """
from wvtui.engine.common.jit import step

@step
def helper():
    return {}
"""
PROGRAM = """
from numba import int64
from helper import helper
from wvtui.engine.common.jit import kernel

@kernel(int64)
def add(number):
    return number + helper()

print(add(1), bool(add.stats.cache_hits))
"""

pytestmark = pytest.mark.slow


@pytest.fixture
def start(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "helper.py").write_text(HELPER.format(1))

    def start(cache=tmp_path / "cache"):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-B", tmp_path / "program.py"]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)

    return start


def output(process):
    return process.communicate()[0].strip()


def test_two_cold_starts_then_the_cache_then_an_edited_helper(tmp_path, start):
    assert [output(process)[0] for process in [start(), start()]] == ["2", "2"]
    assert output(start()) == "2 True"
    (tmp_path / "helper.py").write_text(HELPER.format(5))
    assert output(start()) == "6 False"


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_cut_off_cache_is_made_anew(tmp_path, start, pattern):
    output(start())
    (entry,) = tmp_path.rglob(pattern)
    os.truncate(entry, entry.stat().st_size // 2)
    assert output(start()) == "2 False"


def test_kernels_run_where_no_cache_can_be_written(tmp_path, start):
    assert output(start(tmp_path / "program.py" / "below a file")) == "2 False"
    assert not (tmp_path / "__pycache__").exists()
