"""What the compiler makes of the kernels, for an A100 (sm_80) and an H100 (sm_90)."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT

ALGORITHMS = ["skipgram", "cbow", "fasttext", "glove"]


def compiled(cases):
    pytest.importorskip("triton")
    environment = {name: value for name, value in os.environ.items() if name != "TRITON_INTERPRET"}
    command = [sys.executable, "-m", "tests.gpu.compiling", json.dumps(cases)]
    output = subprocess.check_output(command, cwd=ROOT, env=environment)
    return zip(cases, json.loads(output), strict=True)


def assert_fits_a_lane(kernel):
    from wvtui.engine.training.gpu.fused.launching import REGISTERS, SHARED_BYTES

    assert kernel["registers"] <= REGISTERS
    assert kernel["shared"] + 1024 <= SHARED_BYTES  # the driver keeps a kilobyte of each block's


def test_the_kernels_fit_their_lanes_and_add_atomically():
    cases = [(card, {"algorithm": algorithm}) for card in (80, 90) for algorithm in ALGORITHMS]
    for (card, _), kernel in compiled(cases):
        assert_fits_a_lane(kernel)
        assert kernel["spilled"] <= 32  # bytes
        adds = [name for name in kernel["operations"] if name.startswith(("atom", "red"))]
        assert adds
        assert all("relaxed" in name and (".v4" in name) == (card == 90) for name in adds)
        assert any(".cg" in name and ".v4" in name for name in kernel["operations"])


@pytest.mark.slow
def test_large_settings_compile_too():
    large = {"dim": 1000, "window": 15, "negative": 20}
    for _, kernel in compiled([(90, large | {"algorithm": name}) for name in ALGORITHMS]):
        assert_fits_a_lane(kernel)
        assert kernel["spilled"] <= 256
