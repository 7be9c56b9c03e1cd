import os
import shutil
from collections import namedtuple
from dataclasses import replace

import numpy as np
import pytest

from tests.support import store_model
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import silent
from wvtui.engine.library import indexing
from wvtui.engine.library.indexing import AnnoyUnusable, build_index, ensure_index
from wvtui.engine.search import exact, index_build
from wvtui.engine.search.index import FILES, find_index
from wvtui.engine.search.query import parse_query
from wvtui.engine.storage.home import own_folder


def random_model(count=300, seed=0, **about):
    vectors = np.random.default_rng(seed).normal(size=(count, 24))
    return store_model({f"w{i}": vector for i, vector in enumerate(vectors)}, **about)


def built_here(model, trees=4):
    """Without the time that starting two jobs takes."""
    index_build.build_job(model.address, trees, silent)
    return find_index(model)


def rows(answer):
    return [neighbour.row for neighbour in answer.neighbours]


def test_the_search_is_widened_until_it_reaches_the_recall_that_it_reports():
    model = random_model(6000)
    index = built_here(model, trees=8)
    queries = [parse_query(model, f"w{i}") for i in range(300)]
    shared = [set(rows(index.nearest(q))) & set(rows(exact.nearest(model, q))) for q in queries]
    recall = sum(map(len, shared)) / 3000
    assert 0.95 <= recall < 1
    assert index.report.recall == pytest.approx(recall, abs=0.02)


def test_similarities_are_cosines_and_not_annoys_distances():
    model = random_model()
    answer = built_here(model).nearest(parse_query(model, "w0"))
    assert not answer.exact
    cosines = model.unit_vectors(rows(answer)) @ model.unit_vectors([0])[0]
    assert [found.similarity for found in answer.neighbours] == pytest.approx(cosines, abs=1e-5)
    assert list(cosines) == sorted(cosines, reverse=True)


def test_too_few_answers_are_topped_up():
    model = random_model()
    index = built_here(model, trees=1)
    narrow = replace(index, report=replace(index.report, search_k=1))
    query = parse_query(model, "w0")
    assert rows(narrow.nearest(query, 100)) == rows(exact.nearest(model, query, 100))


def test_zero_rows_are_never_answers():
    zeros = {f"zero{i}": [0, 0] for i in range(20)}
    model = store_model({"a": [1, 0], "b": [-1, 0.1], "c": [-1, 0.5]} | zeros)
    answer = built_here(model).nearest(parse_query(model, "a"), 2)
    assert (rows(answer), answer.exact) == ([2, 1], False)


def test_a_model_of_one_word_has_no_neighbours():
    model = store_model({"a": [1, 0]})
    assert rows(built_here(model).nearest(parse_query(model, "a"))) == []


def test_a_changed_model_gets_a_new_index_and_the_old_one_goes():
    old = built_here(random_model())
    kept = built_here(random_model(name="other"))
    shutil.rmtree(own_folder("tiny"))
    changed = random_model(seed=1)
    assert find_index(changed) is None
    query = parse_query(changed, "w0")
    assert rows(build_index(changed).nearest(query, 3)) == rows(exact.nearest(changed, query, 3))
    assert (old.folder.exists(), kept.folder.exists()) == (False, True)


def test_the_first_words_of_a_model_do_not_use_the_index_of_all():
    model = random_model()
    built_here(model)
    assert find_index(model.head(100)) is None


def test_a_cut_off_index_is_rebuilt():
    model = random_model()
    file = built_here(model).folder / FILES[1]
    os.truncate(file, 210 * (16 + 4 * model.dim))  # between two nodes, where Annoy cannot tell
    assert find_index(model) is None
    assert build_index(model).report.recall >= 0.95


def test_a_shared_workspace_is_only_read_and_its_index_serves_everyone(workspace, monkeypatch):
    indexed, plain = random_model(), random_model(name="plain")
    umask = os.umask(0o022)
    try:
        shared = built_here(indexed)
    finally:
        os.umask(umask)
    assert (shared.folder / FILES[1]).stat().st_mode & 0o044 == 0o044
    before = sorted(workspace.rglob("*"))
    monkeypatch.setenv("WVTUI_PATH", str(workspace))
    monkeypatch.setenv("WVTUI_HOME", str(workspace.with_name("student")))
    assert build_index(indexed).folder == shared.folder
    assert build_index(plain).folder.is_relative_to(workspace.with_name("student"))
    assert sorted(workspace.rglob("*")) == before


def test_a_cancelled_build_leaves_nothing(workspace):
    def cancel(phase, done):
        if phase == "building trees":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_index(random_model(20_000), cancel, trees=1000)
    assert list((workspace / "cache" / "indexes").glob("*/")) == []


def test_an_index_that_would_fill_the_disk_is_refused(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1000))
    with pytest.raises(WvtuiError, match=r"needs about .* 1\.0 kB free"):
        built_here(random_model())


def test_small_models_and_live_runs_are_searched_exactly(workspace, monkeypatch):
    assert ensure_index(random_model()) is None
    monkeypatch.setattr(indexing, "_FEWEST_VALUES", 0)
    assert ensure_index(random_model(progress=0.5)) is None
    assert not (workspace / "cache").exists()


@pytest.mark.parametrize(("speedup", "serves"), [(1.1, False), (5, True)])
def test_an_index_serves_the_search_box_only_if_it_is_faster(monkeypatch, speedup, serves):
    index = built_here(model := random_model())
    index = replace(index, report=replace(index.report, speedup=speedup))
    monkeypatch.setattr(indexing, "_FEWEST_VALUES", 0)
    monkeypatch.setattr(indexing, "build_index", lambda *_: index)
    assert ensure_index(model) is (index if serves else None)


ONE_NEIGHBOUR = """
class AnnoyIndex:
    __init__ = add_item = build = lambda *_: None
    get_nns_by_vector = lambda *_: ([0], [0.0])
"""
ILLEGAL_INSTRUCTION = """
import resource, signal
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signal.raise_signal(signal.SIGILL)
"""


@pytest.mark.parametrize(
    ("source", "cause"),
    [(ONE_NEIGHBOUR, "found only"), (ILLEGAL_INSTRUCTION, "Illegal instruction")],
    ids=["miscompiled", "another-cpu"],
)
def test_a_broken_annoy_is_found_out_in_the_child(tmp_path, monkeypatch, source, cause):
    built_here(model := random_model())  # as on another machine, where it worked
    (tmp_path / "annoy.py").write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(indexing, "_FEWEST_VALUES", 0)
    with pytest.raises(AnnoyUnusable, match=cause):
        build_index(model)
    assert ensure_index(model) is None
