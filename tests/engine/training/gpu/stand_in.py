"""A machine with one NVIDIA card, for child processes: the CPU does the card's work.

Modules are changed only as they are imported, so a test can still see whether torch ever is.
"""

import os
import sys
from dataclasses import replace
from importlib.machinery import PathFinder
from pathlib import Path
from types import SimpleNamespace

NAME = "Stand-in"


def stand_in_for_a_gpu(monkeypatch, folder, code="", **machine):
    """From now on, every new Python process has the card, and begins by running `code`."""
    (site := folder / "site").mkdir(exist_ok=True)
    install = (
        f"from tests.engine.training.gpu.stand_in import Machine\nMachine(**{machine}).install()\n"
    )
    (site / "sitecustomize.py").write_text(install + code)
    paths = (site, Path(__file__).parents[4], os.environ.get("PYTHONPATH"))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, filter(None, paths))))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


class Machine:
    def __init__(self, capability=90, driver=580, cuda="13.0", works=True):
        self._capability, self._driver, self._cuda, self._works = capability, driver, cuda, works
        package = "wvtui.engine.training.gpu"
        self._changes = {
            f"{package}.discovery": self._add_card,
            f"{package}.launcher": self._work_on_the_cpu,
            "pynvml": self._add_driver,
            "wvtui.engine.library.doctor": self._name_build,
        }

    def install(self):
        sys.meta_path.insert(0, self)

    def find_spec(self, name, path=None, target=None):
        if name not in self._changes:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), self._changes[name](module))
        return spec

    def _add_card(self, finding):
        fault, device = finding.Gpu.fault, "cpu" if self._works else "cuda:99"
        finding._DRIVER_FILES = [Path(__file__)]
        finding.is_apple_silicon = lambda: False
        finding.cuda_gpus = lambda: [finding.Gpu("cuda:0", NAME, "0")]
        finding.Gpu.fault = lambda gpu, **how: fault(replace(gpu, device=device), **how)

    def _work_on_the_cpu(self, module):
        """Triton's interpreter is too slow for whole runs, so plain torch takes its place."""
        launcher = module.Launcher
        on, kernel = launcher.on, launcher.kernel
        module.torch.set_num_threads(1)
        launcher.on = lambda name, **how: on("cpu", **how)
        launcher.kernel = lambda self, algorithm: kernel(replace(self, fused=False), algorithm)

    def _name_build(self, checkups):
        job = checkups.torch_job
        checkups.torch_job = lambda progress: job(progress) | {"cuda": self._cuda}

    def _add_driver(self, nvml):
        def refuse(*_):
            raise nvml.NVMLError(nvml.NVML_ERROR_NOT_SUPPORTED)

        answers = {
            "Init": None,
            "SystemGetDriverVersion": f"{self._driver}.10.01",
            "DeviceGetCount": 1,
            "DeviceGetHandleByIndex": "handle",
            "DeviceGetHandleByUUID": "handle",
            "DeviceGetName": NAME,
            "DeviceGetCudaComputeCapability": divmod(self._capability, 10),
            "DeviceGetMemoryInfo": SimpleNamespace(total=80 * 10**9, used=10**9),
            "DeviceGetUtilizationRates": SimpleNamespace(gpu=50),
        }
        for name in filter(lambda name: name.startswith("nvmlDeviceGet"), dir(nvml)):
            setattr(nvml, name, refuse)
        for name, answer in answers.items():
            setattr(nvml, f"nvml{name}", lambda *_, answer=answer: answer)
