"""What an algorithm declares is true, and is what the other code goes by."""

import importlib.util
from dataclasses import replace

import pytest

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.training.algorithms import ALGORITHMS
from wvtui.engine.training.gpu.device_spec import spec_of
from wvtui.engine.training.settings import Settings

METHODS = [m for entry in ALGORITHMS.values() for m in (entry, *entry.objectives.values())]


def test_every_declared_back_end_exists():
    names = {n for m in METHODS for n in (m.cpu_backend, m.gpu_backend, m.ranks_backend) if n}
    assert len(names) >= 7
    assert [n for n in names if not importlib.util.find_spec(f"wvtui.engine.training.{n}")] == []


@pytest.mark.parametrize(
    ("values", "on_gpu", "on_ranks"),
    [
        ({}, True, True),
        ({"algorithm": "cbow"}, True, True),
        ({"positional": True}, False, False),
        ({"objective": "hierarchical"}, False, False),
        ({"objective": "softmax"}, True, False),
        ({"algorithm": "glove"}, True, False),
        ({"algorithm": "fasttext"}, True, False),
        ({"algorithm": "ensemble"}, False, False),
        ({"algorithm": "svd"}, False, False),
        ({"algorithm": "doc2vec"}, False, False),
    ],
    ids=str,
)
def test_where_each_method_can_train(values, on_gpu, on_ranks):
    method = (settings := Settings(**values)).method
    assert (method.runs_on_gpu(settings), method.runs_on_ranks(settings)) == (on_gpu, on_ranks)


def test_ranks_are_allowed_by_the_declaration_and_not_by_the_name(monkeypatch):
    settings = Settings(device="cpu")
    assert spec_of(settings, ranks=2).kind == "cpu"
    monkeypatch.setitem(ALGORITHMS, "skipgram", replace(settings.method, ranks_backend=None))
    with pytest.raises(WvtuiError, match="trains on one device"):
        spec_of(settings, ranks=2)
