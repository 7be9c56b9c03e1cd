"""From NVML's answers to the lines of `status`. The library is real; its driver is stood in for."""

import os
from types import SimpleNamespace

import pynvml
import pytest

from tests.engine.training.gpu.launchers import needs_gpu
from tests.recorded import BARE_CARD, FULL_CARD, recorded_run
from tests.support import wvtui, wvtui_json
from wvtui.engine.training.gpu import nvml

ANSWERS = {
    "GetCount": 1,
    "GetHandleByIndex": "handle",
    "GetIndex": 0,
    "GetName": FULL_CARD["name"],
    "GetUtilizationRates": pynvml.c_nvmlUtilization_t(gpu=97),
    "GetMemoryInfo": pynvml.c_nvmlMemory_t(total=85 * 10**9, used=131 * 10**8),
    "GetComputeRunningProcesses": [
        SimpleNamespace(pid=os.getpid(), usedGpuMemory=31 * 10**8),
        SimpleNamespace(pid=1, usedGpuMemory=None),
    ],
    "GetTemperature": 61,
    "GetPowerUsage": 412_000,
    "GetEnforcedPowerLimit": 700_000,
}


@pytest.fixture
def offer(monkeypatch):
    def refuse(*_):
        raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)

    def only(*names):
        for name in filter(lambda name: name.startswith("nvmlDeviceGet"), dir(pynvml)):
            monkeypatch.setattr(pynvml, name, refuse)
        for name in names:
            monkeypatch.setattr(pynvml, f"nvmlDevice{name}", lambda *_, name=name: ANSWERS[name])

    monkeypatch.setattr(nvml, "_library", lambda: pynvml)
    monkeypatch.setattr(nvml.socket, "gethostname", lambda: FULL_CARD["host"])
    return only


def test_a_reading_has_all_that_the_card_offers(offer):
    offer(*ANSWERS)
    assert nvml.read_cards() == [FULL_CARD]


def test_a_reading_leaves_out_what_the_card_refuses(offer):
    offer("GetCount", "GetHandleByIndex", "GetName", "GetMemoryInfo")
    assert nvml.read_cards() == [BARE_CARD | {"index": 0}]


def test_status_on_a_login_node_shows_the_runs_cards():
    recorded_run([FULL_CARD, BARE_CARD])
    full, bare = (line for line in wvtui("status", "far").stdout.splitlines() if "GPU" in line)
    for part in ("load 97%", "this run 3.1 GB", "others 10", "61 °C", "412 of 700 W"):
        assert part in full
    assert bare.endswith("GB")
    assert wvtui_json("status", "far")["usage"]["gpus"] == [FULL_CARD, BARE_CARD]


@needs_gpu
def test_a_real_card_is_read():
    assert nvml.read_cards()[0]["memory_total"] > 0
