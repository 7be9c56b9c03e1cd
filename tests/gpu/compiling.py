"""Compiles the kernels for a card that is not there, through the very calls that launch them.

    python -m tests.gpu.compiling '[[90, {"algorithm": "cbow"}], …]'

It prints what each takes. It needs a process of its own, in which Triton does not interpret.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.runtime.jit import JITFunction

from wvtui.engine.training.gpu.checking import module_for
from wvtui.engine.training.gpu.engine import Engine
from wvtui.engine.training.settings import Settings


class Compiled(Exception):
    pass


def compile_instead(kernel, *arguments, warmup, run=JITFunction.run, **options):
    raise Compiled(run(kernel, *arguments, warmup=True, **options))


def inspect(capability, values, folder):
    driver = SimpleNamespace(
        get_current_device=lambda: capability,
        get_current_stream=lambda device: 0,
        get_current_target=lambda: GPUTarget("cuda", capability, 32),
    )
    triton.runtime.driver.set_active(driver)
    settings = Settings(**values)
    module = module_for(settings)
    trial = module.trial(settings, folder)
    try:
        module.create_backend(trial.problem, Engine(torch.device("cpu"), True)).train(trial.spans)
    except Compiled as compiled:
        kernel = compiled.args[0]
    (cubin := folder / "kernel.cubin").write_bytes(kernel.asm["cubin"])
    usage = subprocess.check_output([triton.knobs.nvidia.cuobjdump.path, "-res-usage", cubin])
    registers, stack = map(int, re.search(rb"REG:(\d+) STACK:(\d+)", usage).groups())
    return {
        "registers": registers,
        "spilled": stack,
        "shared": kernel.metadata.shared,
        "operations": sorted(
            set(re.findall(r"\b(?:atom|red|ld\.global|mma)\.[\w.:]+", kernel.asm["ptx"]))
        ),
    }


if __name__ == "__main__":
    assert "TRITON_INTERPRET" not in os.environ
    JITFunction.run = compile_instead
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps([inspect(*case, Path(scratch)) for case in json.loads(sys.argv[1])]))
