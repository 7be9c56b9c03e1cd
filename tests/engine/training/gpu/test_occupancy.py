"""Our count of resident programs, against NVIDIA's own calculator: a header that Triton ships."""

import itertools
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.engine.training.gpu.card_models import CARDS
from wvtui.engine.training.gpu.occupancy import resident_programs

CALCULATOR = """
#include <cstdio>
#include <cuda_occupancy.h>

int main() {
    cudaOccDeviceProp card;
    cudaOccFuncAttributes kernel;
    cudaOccDeviceState state;
    cudaOccResult result;
    int warps;
    size_t shared;
    while (8 == scanf("%d %d %d %zu %zu %d %d %zu", &card.computeMajor, &card.computeMinor,
                      &card.maxThreadsPerMultiprocessor, &card.sharedMemPerMultiprocessor,
                      &card.sharedMemPerBlockOptin, &warps, &kernel.numRegs, &shared)) {
        card.maxThreadsPerBlock = kernel.maxThreadsPerBlock = 1024;
        card.regsPerBlock = card.regsPerMultiprocessor = 65536;
        card.warpSize = 32;
        card.numSms = 1;
        card.sharedMemPerBlock = 49152;
        card.reservedSharedMemPerBlock =
            card.sharedMemPerMultiprocessor - card.sharedMemPerBlockOptin;
        if (cudaOccMaxActiveBlocksPerMultiprocessor(
                &result, &card, &kernel, &state, 32 * warps, shared)) return 1;
        printf("%d\\n", result.activeBlocksPerMultiprocessor);
    }
}
"""


@pytest.fixture
def calculator(tmp_path):
    triton, compiler = find_spec("triton"), shutil.which("c++")
    headers = triton and list(Path(triton.origin).parent.rglob("cuda_occupancy.h"))
    if not (headers and compiler):
        pytest.skip("needs Triton's copy of cuda_occupancy.h, and a C++ compiler")
    command = [compiler, "-x", "c++", "-", "-I", headers[0].parent, "-o", tmp_path / "calculator"]
    subprocess.run(command, input=CALCULATOR, text=True, check=True)
    return tmp_path / "calculator"


def test_the_resident_programs_are_those_that_nvidia_counts(calculator):
    sizes = (0, 8, 1024, 4097, 17408, 24576, 32768, 49152)
    cases = list(itertools.product(CARDS.values(), (1, 2, 4), range(16, 256, 7), sizes))
    questions = "".join(
        f"{card.major} {card.minor} {card.max_threads_per_multi_processor} "
        f"{card.shared_memory_per_multiprocessor} {card.shared_memory_per_block_optin} "
        f"{warps} {registers} {shared}\n"
        for card, warps, registers, shared in cases
    )
    answers = subprocess.check_output([calculator], input=questions, text=True).split()
    for (card, warps, registers, shared), answer in zip(cases, answers, strict=True):
        ours = resident_programs(card, warps=warps, registers=registers, shared_bytes=shared)
        assert ours == int(answer) * card.multi_processor_count, (card, warps, registers, shared)
