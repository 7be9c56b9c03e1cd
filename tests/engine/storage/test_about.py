"""A model's description, as a typed record."""

import json
from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest

from tests.support import store_model
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.library.listing import description
from wvtui.engine.library.opening import open_model
from wvtui.engine.storage.about import About, BaseInfo
from wvtui.engine.storage.records import read_record

STORED = sorted((Path(__file__).parents[2] / "stored").rglob("model.json"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parts[-6]}-{path.parts[-4]}")
def test_a_stored_description_is_written_again_as_it_was(path):
    record = read_record(path)
    assert json.dumps(About.from_record(record).to_record()) == json.dumps(record)


def test_the_parts_are_typed_and_frozen():
    about = About.from_record({"from": {"name": "a", "fingerprint": "f"}, "corpus": {"tokens": 7}})
    assert (about.base, about.corpus.tokens, about.checkpoint) == (BaseInfo("a", "f"), 7, None)
    with pytest.raises(FrozenInstanceError):
        about.corpus.tokens = 8


def test_a_field_from_a_later_version_is_still_shown():
    assert description(store_model({"a": [1]}, licence="CC0"))["licence"] == "CC0"


@pytest.mark.parametrize(
    "damage",
    [
        {"settings": ["dim"]},
        {"progress": "half"},
        {"side": "left"},
        {"notices": [1]},
        {"corpus": {"tokens": "many"}},
        {"checkpoint": {"step": 1}},
        {"source": "v.txt"},
        {"fingerprint": "../x"},
        {"fingerprint": None},
    ],
    ids=str,
)
def test_a_field_of_the_wrong_type_is_named_as_damage(damage):
    path = store_model({"a": [1]}).folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    with pytest.raises(WvtuiError, match=r"model\.json is damaged\. Restore it"):
        open_model("tiny")
