"""What `wvtui doctor` finds, and what it tells the user to do."""

import pytest
import torch

from tests.engine.training.gpu.stand_in import stand_in_for_a_gpu
from tests.support import wvtui, wvtui_json, wvtui_process
from wvtui.engine.training.gpu.discovery import BUILDS, build_advice


def test_the_doctor_finds_a_sound_installation():
    verdicts = {row["check"]: row["verdict"] for row in wvtui_json("doctor")["checks"]}
    assert {verdicts[name] for name in ("workspace", "numba", "Annoy", "torch")} == {"ok"}
    assert verdicts["Triton"] == ("ok" if torch.cuda.is_available() else "absent")


def test_the_doctor_names_a_broken_library_and_its_remedy(tmp_path, monkeypatch):
    (tmp_path / "annoy.py").write_text("import os; os.abort()")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    complaint = wvtui("doctor", code=1).stderr
    assert "These checks failed: Annoy" in complaint and "C++ compiler" in complaint


def test_on_a_v100_the_doctor_names_the_build_to_install(tmp_path, monkeypatch):
    stand_in_for_a_gpu(monkeypatch, tmp_path, capability=70, works=False)
    report = wvtui_json("doctor", code=1, run=wvtui_process)
    checks = {row["check"]: row for row in report["checks"]}
    gpu = checks["GPU"]
    assert gpu["verdict"] == "failed" and "first small operation" in gpu["detail"]
    assert "doctor" not in gpu["detail"]
    assert "no kernels for sm_70" in gpu["remedy"] and "whl/cu126" in gpu["remedy"]
    assert checks["Triton"]["remedy"] is None  # a compiler would not help


@pytest.mark.parametrize(
    ("installed", "capabilities", "driver", "parts"),
    [
        ("13.0", [70], 580, ["no kernels for sm_70", "cu126"]),
        ("12.8", [70], 570, ["no kernels for sm_70", "cu126"]),
        ("13.0", [70, 80], 535, ["sm_70 and sm_80", "cu126"]),
        ("13.2", [80], 535, ["needs driver 580, not 535", "cu126"]),
        ("13.0", [120], 570, ["needs driver 580, not 570", "cu128"]),
        ("12.6", [100], 580, ["no kernels for sm_100", "cu130"]),
        (None, [90], 590, ["without CUDA", "cu130"]),
        ("13.0", [75], 470, ["Update the driver to 525 or later", "cu126"]),
        ("13.0", [37], 470, ["No build", "sm_37"]),
    ],
)
def test_the_advice_suits_the_card_and_its_driver(installed, capabilities, driver, parts):
    advice = build_advice(installed, capabilities, driver)
    assert all(part in advice for part in parts), advice


@pytest.mark.parametrize("machine", [("13.0", [75], 580), ("12.6", [70], 525), ("12.9", [90], 550)])
def test_a_build_that_suits_is_not_blamed(machine):
    assert build_advice(*machine) is None


def test_the_builds_hold_the_cards_that_torch_itself_lists():
    listed = getattr(torch.cuda, "PYTORCH_RELEASES_CODE_CC", {})
    ours = {"{}.{}".format(*build.cuda): build for build in BUILDS}
    if not (shared := listed.keys() & ours.keys()):
        pytest.skip("this torch does not list its builds")
    for cuda in shared:
        theirs = listed[cuda]["x86_64"]
        assert ours[cuda].capabilities.start == min(theirs)
        assert ours[cuda].holds(list(theirs))
        assert ours[cuda].holds([100]) == (100 in theirs)
