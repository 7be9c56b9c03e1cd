"""Which device a run gets, on machines that are stood in for."""

import pytest

from tests.gpu.engines import ON_GPU
from tests.support import wvtui, wvtui_json
from wvtui.engine.training.distributed.seats import Seat
from wvtui.engine.training.gpu import finding, placing
from wvtui.engine.training.gpu.finding import Gpu
from wvtui.engine.training.settings import Settings
from wvtui.engine.workspace.errors import UsageError, WvtuiError

FREE = {"cuda:0": 5e9, "cuda:1": 70e9, "cuda:2": 30e9}


@pytest.fixture
def faults(monkeypatch, tmp_path):
    """A machine with three cards. The checks find what is put in here, by whether it is fused."""
    found = {}
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(finding, "_DRIVER_FILES", [tmp_path])
    monkeypatch.setattr(finding, "is_apple_silicon", lambda: False)
    monkeypatch.setattr(finding, "cuda_gpus", lambda: [Gpu(name, "Card") for name in FREE])
    monkeypatch.setattr(Gpu, "free_bytes", lambda gpu: FREE[gpu.device])
    monkeypatch.setattr(placing, "_fault", lambda *_, fused: found.get(fused))
    return found


def place(device="auto", needed=10**9, **values):
    return placing.place(Settings(device=device, **values), needed)


def test_auto_takes_the_card_with_the_most_room_and_says_so(faults):
    assert place().label == "cuda:1 (Card), Triton kernel"
    assert place("cuda:2").device == "cuda:2"


def test_each_rank_takes_its_own_card(faults):
    seats = [Seat(rank, 2, rank, 2) for rank in range(2)]
    placed = [placing.place(Settings(device="cuda:2,0"), 0, seat) for seat in seats]
    assert [placement.device for placement in placed] == ["cuda:2", "cuda:0"]


def test_hidden_cards_are_not_used(faults, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert place().device == "cpu"
    with pytest.raises(WvtuiError, match="CUDA_VISIBLE_DEVICES hides"):
        place("cuda")


def test_a_model_too_large_for_the_card(faults):
    with pytest.raises(WvtuiError, match=r"needs 91.* on cuda:1 .* 70.* free"):
        place("cuda", needed=90 * 10**9)
    fallback = place(needed=90 * 10**9)
    assert fallback.device == "cpu" and "The CPU trains instead" in fallback.notices[0]


def test_what_fails_its_check_never_trains(faults):
    faults[True] = "no compiler"
    assert place().label.endswith("plain torch") and "no compiler" in place().notices[0]
    faults[False] = "wrong sums"
    assert place().device == "cpu"
    with pytest.raises(WvtuiError, match="wrong sums"):
        place("cuda")


def test_a_method_without_a_kernel_says_so(faults):
    assert place(algorithm="doc2vec").notices == (
        "--algorithm doc2vec has no GPU kernel and uses the CPU.",
    )
    with pytest.raises(WvtuiError, match="no GPU kernel"):
        place("cuda", objective="hierarchical")


@pytest.mark.parametrize(
    ("device", "kind", "cause"),
    [
        ("gpu", UsageError, "takes auto, cpu, cuda"),
        ("cuda:0,0", UsageError, "twice"),
        ("cuda:3", WvtuiError, "no cuda:3: this process sees cuda:0, cuda:1, cuda:2"),
    ],
)
def test_a_bad_device_is_named(faults, device, kind, cause):
    with pytest.raises(kind, match=cause):
        place(device)


def test_cuda_without_a_gpu_is_refused_before_work_starts(workspace, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    done = wvtui("train", "sample-en", "--name", "m", "--device", "cuda", code=1)
    assert "--device cpu" in done.stderr
    assert not list(workspace.glob("*/*"))


def test_the_doctor_finds_a_sound_installation():
    verdicts = {row["check"]: row["verdict"] for row in wvtui_json("doctor")["checks"]}
    assert {verdicts[name] for name in ("workspace", "numba", "Annoy", "torch")} == {"ok"}
    assert verdicts["Triton"] == ("ok" if ON_GPU else "absent")


def test_the_doctor_names_a_broken_library_and_its_remedy(tmp_path, monkeypatch):
    (tmp_path / "annoy.py").write_text("import os; os.abort()")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    complaint = wvtui("doctor", code=1).stderr
    assert "These checks failed: Annoy" in complaint and "C++ compiler" in complaint
