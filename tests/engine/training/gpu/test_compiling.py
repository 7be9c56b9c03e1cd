"""What the compiler makes of the kernels, from a V100 (sm_70) to an H100 (sm_90)."""

import json
import os
import subprocess
import sys

import pytest

from tests.engine.training.gpu.card_models import CARDS
from tests.support import ROOT
from wvtui.engine.training.gpu.occupancy import resident_programs

ALGORITHMS = ["skipgram", "cbow", "fasttext", "glove"]


def compiled(card, **values):
    """Each algorithm's kernel."""
    pytest.importorskip("triton")
    environment = {name: value for name, value in os.environ.items() if name != "TRITON_INTERPRET"}
    cases = [(card, values | {"algorithm": name}) for name in ALGORITHMS]
    command = [sys.executable, "-m", "tests.engine.training.gpu.compiling", json.dumps(cases)]
    output = subprocess.check_output(command, cwd=ROOT, env=environment)
    return dict(zip(ALGORITHMS, json.loads(output), strict=True))


@pytest.mark.parametrize(
    ("card", "least_resident"),
    [
        ("H100", 6),
        pytest.param("T4", 3, marks=pytest.mark.slow),
        pytest.param("V100", 5, marks=pytest.mark.slow),
        pytest.param("A100", 4, marks=pytest.mark.slow),
    ],
)
def test_each_kernel_fills_the_card_once_and_adds_atomically(card, least_resident):
    kernels = compiled(card)
    for kernel in kernels.values():
        takes = {"warps": 2, "registers": kernel["registers"], "shared_bytes": kernel["shared"]}
        assert kernel["programs"] == resident_programs(CARDS[card], **takes)
        assert kernel["programs"] >= least_resident * CARDS[card].multi_processor_count
        assert kernel["spilled"] <= (32 if CARDS[card].major >= 8 else 128)  # bytes
        adds = [name for name in kernel["operations"] if name.startswith(("atom", "red"))]
        assert adds
        assert all("relaxed" in name and (".v4" in name) == (card == "H100") for name in adds)
        assert any(".cg" in name and ".v4" in name for name in kernel["operations"])
    assert kernels["glove"]["programs"] > 2 * kernels["skipgram"]["programs"]


@pytest.mark.slow
@pytest.mark.parametrize("card", ["T4", "H100"])
def test_large_settings_compile_too(card):
    for kernel in compiled(card, dim=1000, window=15, negative=20).values():
        assert kernel["programs"] >= 2 * CARDS[card].multi_processor_count
        # Without tensor cores, the products' operands all lie in registers.
        assert kernel["spilled"] <= (256 if CARDS[card].major >= 8 else 1024)
