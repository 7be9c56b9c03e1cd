import numpy as np
import pytest

from tests.engine.vectors.files import words_of
from tests.support import store_model, wvtui
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.library.opening import open_model
from wvtui.engine.storage.checksums import write_checksums
from wvtui.engine.vectors.store import open_address, refreshed

SIDES = {"word": [[3, 4], [0, 2]], "context": [[1, 0], [4, 0]], "mean": [[2, 2], [2, 1]]}


def store_trained(default="word"):
    model = store_model(dict(zip("ab", SIDES[default], strict=True)), side=default)
    for side in {"word", "context"} - {default}:
        np.save(model.folder / f"{side}.npy", np.float32(SIDES[side]))
    write_checksums(model.folder)


@pytest.mark.parametrize("default", ["word", "mean"])
def test_each_side_has_its_own_vectors_norms_and_fingerprint(default):
    store_trained(default)
    models = {side: open_model("tiny", vectors=side) for side in SIDES}
    for side, model in models.items():
        assert (model.side, model.vectors.tolist()) == (side, SIDES[side])
        np.testing.assert_allclose(model.norms, np.linalg.norm(SIDES[side], axis=1))
    assert open_model("tiny").fingerprint == models[default].fingerprint
    views = [*models.values(), open_model("tiny", limit=1)]
    assert len({model.fingerprint for model in views}) == 4


def test_side_and_limit_last_through_a_new_snapshot_and_into_a_job():
    store_trained()
    before = open_model("tiny", vectors="mean", limit=1)
    store_trained()
    assert open_address(before.address).fingerprint == before.fingerprint
    after = refreshed(before)
    assert after.fingerprint != before.fingerprint
    assert (words_of(after), after.vectors.tolist()) == (["a"], [[2, 2]])
    assert after.words.row("b") is None


@pytest.mark.parametrize("side", ["context", "mean"])
def test_a_model_with_one_side_says_so(side):
    store_model({"a": [1, 2]})
    with pytest.raises(WvtuiError, match="tiny has no context vectors"):
        open_model("tiny", vectors=side)


def test_export_takes_the_side_asked_for(tmp_path):
    store_trained()
    wvtui("export", "tiny", tmp_path / "out", "--format", "glove", "--vectors", "context")
    assert (tmp_path / "out").read_text() == "a 1 0\nb 4 0\n"
