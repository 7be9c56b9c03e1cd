"""No damaged number is used silently."""

import random
import shutil
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

import wvtui as api
from tests.engine.runs.running import run_here
from tests.support import ROOT, store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.library.exchange import export_model
from wvtui.engine.library.indexing import build_index
from wvtui.engine.library.listing import verify
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs import runner
from wvtui.engine.runs.status import State
from wvtui.engine.search.documents import nearest_documents
from wvtui.engine.search.exact import cosines, nearest
from wvtui.engine.search.query import parse_query
from wvtui.engine.storage.checksums import is_intact
from wvtui.engine.studies.concordance import own_corpus
from wvtui.engine.studies.predict import predict


@contextmanager
def flipped(path, place, bit=0):
    """`place` counts from the end if it is negative."""
    sound = path.read_bytes()
    content = bytearray(sound)
    content[place] ^= 1 << bit
    path.write_bytes(content)
    yield
    path.write_bytes(sound)


def byte_of(path, row):
    """The last byte of a row's first number, which holds its sign and most of its exponent."""
    array = np.load(path, mmap_mode="r")
    return array.offset + row * array[0].nbytes + array.itemsize - 1


def neighbours(name, word, **options):
    model = open_model(name, **options)
    answer = nearest(model, parse_query(model, word))
    return [(n.word, n.similarity, n.count) for n in answer.neighbours]


def damage(match="is damaged"):
    return pytest.raises(WvtuiError, match=match)


@pytest.fixture
def snapshot():
    matrix = np.random.default_rng(0).standard_normal((3000, 50))
    vectors = {f"word{row}": vector for row, vector in enumerate(matrix)}
    return store_model(vectors, counts=range(3000, 0, -1)).folder


@pytest.fixture(params=["checksums", "norms"])
def either(request, snapshot):
    """The same model as it is stored today, and as format 1 had it."""
    if request.param == "norms":
        for path in snapshot.glob("checksums.*"):
            path.unlink()
        record = snapshot / "model.json"
        record.write_text(record.read_text().replace('"has_checksums": true', '"progress": 1'))
    assert open_model("tiny").check.method == request.param
    return snapshot


@pytest.mark.parametrize("algorithm", ["skipgram", "fasttext", "glove", "doc2vec"])
def test_verify_notices_any_flipped_bit_in_any_file(corpus, algorithm):
    corpus.write_text(corpus.read_text() + "new york\n" * 50)
    folder, chance = (
        run_here("run", corpus, algorithm=algorithm, phrases=True).folder,
        random.Random(0),
    )
    assert "is intact" in verify(open_model("run"))
    files = [p for top in ("snapshots", "corpus") for p in (folder / top).rglob("*") if p.is_file()]
    for path in sorted(files):
        if path.name == "checksums.json":
            continue
        first = np.load(path, mmap_mode="r").offset if path.suffix == ".npy" else 0
        for _ in range(4 if first < path.stat().st_size else 0):
            place = chance.randrange(first, path.stat().st_size)
            with flipped(path, place, chance.randrange(8)), damage("damaged|format version"):
                verify(open_model("run"))


def test_a_changed_header_or_lost_checksums_are_noticed(snapshot):
    path = snapshot / "vectors.npy"
    with flipped(path, path.read_bytes().index(b"<f4"), 1), damage():  # now big-endian
        open_model("tiny")
    (snapshot / "checksums.json").unlink()
    with damage("checksums.json is missing"):
        open_model("tiny")


def test_a_lookup_gives_the_right_answer_or_names_the_damage(snapshot):
    right, chance = neighbours("tiny", "word7"), random.Random(1)
    for row in [7, *(int(word[4:]) for word, *_ in right[:3])]:
        for name in ("vectors", "norms", "counts", "word-offsets"):
            path = snapshot / f"{name}.npy"
            with flipped(path, byte_of(path, row) - 3), damage():
                neighbours("tiny", "word7")
    path = snapshot / "words.npy"
    place = path.read_bytes().index(right[0][0].encode())
    with flipped(path, place, chance.randrange(3)), damage("words.npy is damaged"):
        neighbours("tiny", "word7")


def test_a_lookup_reads_no_more_than_its_rows(snapshot):
    with flipped(snapshot / "vectors.npy", -1):
        assert api.load("tiny")["word7"].shape == (50,)
        with damage():
            api.load("tiny")["word2999"]


def test_a_flipped_exponent_does_not_become_the_nearest_word(either):
    path, matrix = either / "vectors.npy", open_model("tiny").vectors
    row = next(r for r in range(8, 3000) if 0.1 < matrix[r, 0] * np.sign(matrix[7, 0]) < 1)
    with flipped(path, byte_of(path, row), 6), damage("vectors.npy is damaged"):
        neighbours("tiny", "word7")


USES = {
    "verify": lambda model, out: verify(model),
    "export": lambda model, out: export_model(model, out, "glove"),
    "whole export": lambda model, out: export_model(model, out, "wvtui"),
    "index": lambda model, out: build_index(model),
    "nearest": lambda model, out: neighbours("tiny", "word7"),
    "matrix": lambda model, out: api.load("tiny").matrix,
}


@pytest.mark.parametrize("use", USES)
def test_a_half_zeroed_model_is_refused(either, tmp_path, use):
    vectors = np.load(either / "vectors.npy", mmap_mode="r+")
    vectors[1500:] = 0
    vectors.flush()
    with damage("vectors.npy is damaged"):
        USES[use](open_model("tiny"), tmp_path / "out")
    assert not list(tmp_path.glob("*out*"))


def test_the_command_says_how_it_checked(either):
    report = wvtui_json("verify", "tiny")
    assert report["intact"] and report["checked_by"] == open_model("tiny").check.method
    with flipped(either / "norms.npy", -1):
        assert "is damaged" in wvtui("verify", "tiny", code=1).stderr


def test_the_bundled_model_and_those_of_format_1_pass(workspace):
    shutil.copytree(ROOT / "tests/stored/format-1", workspace)
    assert "checksums" in verify(open_model("wiki-mini"))
    for folder in (workspace / "models").iterdir():
        assert "No damage was found" in verify(open_model(folder.name))
    np.load(workspace / "models/glove/snapshots/000001/context.npy", "r+")[3, 1] = 1e30
    with damage("context.npy is damaged"):
        verify(open_model("glove"))


def test_training_does_not_go_on_from_damage(corpus):
    stopped, base = run_here("stopped", corpus, stop_at=0.3), run_here("base", corpus)
    with flipped(open_model("stopped").folder / "context.npy", -4):
        runner.execute(stopped)
    with flipped(open_model("base").folder / "context.npy", -4):
        tuned = run_here("tuned", corpus, open_model(base.name))
    for run in (stopped, tuned):
        assert run.status().state == State.FAILED and "context.npy is dam" in run.status().error
    runner.execute(stopped)
    assert stopped.status().state == State.FINISHED


def test_the_other_tables_are_checked_when_they_answer(corpus):
    run_here("documents", corpus, algorithm="doc2vec")
    run_here("subwords", corpus, algorithm="fasttext")
    folder, word = open_model("documents").folder, open_model("documents").words[0]
    with flipped(folder / "documents.npy", -4), damage("documents.npy"):
        nearest_documents(open_model("documents"), word)
    with flipped(folder / "context.npy", -4):
        with damage("context.npy"):
            predict(open_model("documents"), word)
        with damage("context.npy"):
            open_model("documents", vectors="mean")
    np.load(open_model("subwords").folder / "subwords.npy", "r+")[:] *= 1.001
    with damage("subwords.npy"):
        open_model("subwords").subword_vector(word + "x")


def test_a_damaged_stream_is_read_again_from_the_text(corpus):
    run = run_here("run", corpus, stop_at=0.3)
    stream = prepare_stream([corpus], TextOptions())
    ids = np.array(stream.ids)
    np.load(stream.folder / "ids.npy", "r+")[100] ^= 1
    corpus.rename(away := corpus.with_name("away"))
    runner.execute(run)
    assert "cached corpus of run is damaged" in run.status().error
    away.rename(corpus)
    runner.execute(run)
    assert run.status().state == State.FINISHED
    assert (np.load(stream.folder / "ids.npy") == ids).all()


def test_example_lines_do_not_come_from_a_damaged_stream(corpus):
    run_here("run", corpus, algorithm="doc2vec")
    model = open_model("run")
    np.load(own_corpus(model).folder / "ids.npy", "r+")[:] ^= 1
    for use in (own_corpus, lambda model: nearest_documents(model, model.words[0])):
        with damage(r"ids\.npy is damaged.*Delete"):
            use(model)


def test_damaged_word_pairs_are_counted_anew(corpus, workspace):
    run_here("first", corpus, algorithm="glove")
    with flipped(next(workspace.glob("cache/pairs/*/pairs.bin")), -1, 2):
        run_here("second", corpus, algorithm="glove")
    assert (open_model("second").vectors == open_model("first").vectors).all()


def test_damaged_ngrams_are_counted_anew(corpus, workspace):
    right = wvtui_json("ngram", corpus, "w1 w2 w3")
    np.load(next(workspace.glob("cache/ngrams/*/occurrences-3.npy")), "r+")[1:] *= 3
    assert wvtui_json("ngram", corpus, "w1 w2 w3") == right


def test_a_damaged_index_gives_no_wrong_answers_and_is_built_anew(snapshot):
    model = open_model("tiny")
    folder, query = build_index(model).folder, parse_query(model, "word7")
    for path in folder.glob("*.ann"):
        path.write_bytes(bytes(size := path.stat().st_size // 64) + path.read_bytes()[size:])
    index = build_index(model, spot_check=True)
    assert is_intact(folder) and not index.nearest(query).exact

    far = int(np.argmin(cosines(model, query.direction)[:1000]))
    path, vector = folder / "frequent.ann", model.unit_vectors([far]).tobytes()
    path.write_bytes(path.read_bytes().replace(vector, query.direction.tobytes()))
    answer = replace(index, report=replace(index.report, search_k=10**6)).nearest(query)
    assert answer.exact and answer.neighbours == nearest(model, query).neighbours
    assert not is_intact(folder)


def test_a_run_does_not_resume_with_a_changed_setting(corpus):
    run = run_here("run", corpus, stop_at=0.3, lr=0.05)
    path = run.folder / "run.json"
    path.write_text(path.read_text().replace("0.05", "0.45"))
    runner.execute(run)
    assert "run.json is damaged: it has lr 0.45" in run.status().error
