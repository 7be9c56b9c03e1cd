"""Compiles and launches the kernels for a card that is not there, behind a stand-in driver.

    python -m tests.engine.training.gpu.compiling '[["H100", {"algorithm": "cbow"}], …]'

It prints what each takes, and how many programs were launched where there was work for any number.
It needs a process of its own, in which Triton does not interpret.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import CompiledKernel

from tests.engine.training.gpu.card_models import CARDS
from wvtui.engine.training.gpu.launcher import Launcher
from wvtui.engine.training.gpu.self_test import module_for
from wvtui.engine.training.settings import Settings


class Launched(Exception):
    pass


def resources(cubin, folder):
    """A thread's registers, and the bytes that it spills."""
    (path := folder / "kernel.cubin").write_bytes(cubin)
    usage = subprocess.check_output([triton.knobs.nvidia.cuobjdump.path, "-res-usage", path])
    return map(int, re.search(rb"REG:(\d+) STACK:(\d+)", usage).groups())


def driver_for(card, folder):
    def launch(programs, *_):
        raise Launched(programs)

    capability = 10 * card.major + card.minor
    return SimpleNamespace(
        get_current_device=lambda: capability,  # Triton keeps its kernels by this number
        get_current_stream=lambda device: 0,
        get_current_target=lambda: GPUTarget("cuda", capability, 32),
        launcher_cls=lambda source, metadata: launch,
        utils=SimpleNamespace(
            get_device_properties=lambda _: {"max_shared_mem": card.shared_memory_per_block_optin},
            load_binary=lambda name, cubin, *_: (1, 1, *resources(cubin, folder), 1024),
            unload_module=lambda module: None,
        ),
    )


def inspect(name, values, folder):
    triton.runtime.driver.set_active(driver_for(CARDS[name], folder))
    settings = Settings(**values)
    module = module_for(settings)
    trial = module.trial(settings, folder)
    backend = module.create_backend(trial.problem, Launcher(torch.device("cpu"), True))
    load = CompiledKernel._init_handles
    with (
        patch.object(Launcher, "programs_for", return_value=100_000),
        patch.object(torch.cuda, "get_device_properties", return_value=CARDS[name]),
        patch.object(CompiledKernel, "_init_handles", autospec=True, side_effect=load) as loading,
    ):
        try:
            backend.train(trial.spans)
        except Launched as launched:
            programs = launched.args[0]
    (kernel,) = {call.args[0] for call in loading.call_args_list}
    registers, spilled = resources(kernel.asm["cubin"], folder)
    return {
        "programs": programs,
        "registers": registers,
        "spilled": spilled,
        "shared": kernel.metadata.shared,
        "operations": sorted(
            set(re.findall(r"\b(?:atom|red|ld\.global|mma)\.[\w.:]+", kernel.asm["ptx"]))
        ),
    }


if __name__ == "__main__":
    assert "TRITON_INTERPRET" not in os.environ
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps([inspect(*case, Path(scratch)) for case in json.loads(sys.argv[1])]))
