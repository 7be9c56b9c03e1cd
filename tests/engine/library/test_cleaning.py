"""`clean` and `remove` free the disk, and touch nothing that is needed or lies elsewhere."""

import subprocess
import sys

from tests.engine.runs.running import run_here
from tests.engine.training.problems import zipf_text
from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.library.cleaning import clean_workspace
from wvtui.engine.library.indexing import build_index
from wvtui.engine.library.listing import disk_bytes
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs import control, creating, runner
from wvtui.engine.runs.status import State
from wvtui.engine.search.index import find_index
from wvtui.engine.storage.atomic import building
from wvtui.engine.storage.home import own_cache
from wvtui.engine.training.settings import Settings

DIES_WRITING = """
import os
from wvtui.engine.storage.home import own_cache
from wvtui.engine.storage.atomic import building
with building(own_cache("corpora", "killed")) as folder:
    (folder / "ids.npy").write_bytes(bytes(1000))
    os._exit(0)
"""


def cached(workspace, kind):
    return {path.name for path in workspace.glob(f"cache/{kind}/[!.]*")}


def test_what_models_and_runs_need_stays_and_the_rest_goes(corpus, workspace, tmp_path):
    finished = run_here("finished", corpus, algorithm="glove")
    (later := tmp_path / "later.txt").write_text(zipf_text(20_000, words=400, seed=2))
    stopped = run_here("stopped", later, open_model("finished"), stop_at=0.3)
    later.unlink()
    unused = prepare_stream([corpus], TextOptions(keep_case=True)).key
    (tmp_path / "file.vec").write_text("a 1 0\nb 0 1\n")
    indexed = store_model({"a": [1, 0], "b": [0, 1]})
    for model in (indexed, open_model(str(tmp_path / "file.vec"))):
        build_index(model)
    streams, before = cached(workspace, "corpora"), disk_bytes(workspace)

    planned = wvtui_json("clean", "--dry-run")
    assert disk_bytes(workspace) == before
    assert wvtui_json("clean")["freed"] == planned["freed"] == before - disk_bytes(workspace) > 0

    assert cached(workspace, "corpora") == streams - {unused}
    assert len(cached(workspace, "pairs")) == len(cached(workspace, "indexes")) == 1
    assert find_index(indexed) and not cached(workspace, "vectors")
    runner.execute(stopped)
    assert stopped.status().state == State.FINISHED

    control.remove("stopped")
    clean_workspace()
    assert cached(workspace, "corpora") == {finished.recipe().stream}
    assert not cached(workspace, "pairs")


def test_a_dead_writers_draft_goes_and_a_living_ones_stays(workspace):
    subprocess.run([sys.executable, "-c", DIES_WRITING], check=True)
    with building(own_cache("corpora", "living")) as draft:
        assert [(kind.kind, kind.freed) for kind in clean_workspace().kinds] == [
            ("unfinished writes", 1000)
        ]
        assert list(draft.parent.iterdir()) == [draft]


def test_in_doubt_every_text_stays(corpus, workspace):
    key = prepare_stream([corpus], TextOptions()).key
    run = creating.create_run("starting", [corpus], Settings())
    assert "still reading" in clean_workspace().notices[0]
    (run.folder / "run.json").write_text('{"format": 99}')
    assert "format version 99" in clean_workspace().notices[0]
    assert cached(workspace, "corpora") == {key}


def test_nothing_outside_the_workspace_is_touched(corpus, workspace, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "thesis.txt").write_text("precious")
    run = run_here("m", corpus)
    for link in (run.folder / "link", run.folder.with_name("linked"), own_cache("corpora", "link")):
        link.symlink_to(outside)

    for name in ("..", "../../outside", str(outside), "m/../linked/thesis.txt"):
        assert "no model or run" in wvtui("remove", name, code=1).stderr
    wvtui("remove", "m")
    wvtui("remove", "linked")
    wvtui("clean")
    assert not list(workspace.glob("models/*")) and not cached(workspace, "corpora")
    assert corpus.exists() and (outside / "thesis.txt").read_text() == "precious"


def test_list_gives_each_models_size(corpus):
    run = run_here("m", corpus)
    sizes = sum(path.stat().st_size for path in run.folder.rglob("*") if path.is_file())
    assert wvtui_json("list")[0]["bytes"] == sizes
    assert wvtui("list").stdout.split()[-1] == str(sizes)
