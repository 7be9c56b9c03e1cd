import json
import subprocess
import sys

import numpy as np
import pytest

from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.storage.checksums import write_checksums

ROYALS = {"man": [2, 0, 0], "woman": [1, 1, 0], "king": [1, 0, 1], "queen": [1, 1, 1]}
PROGRAM = [sys.executable, "-m", "wvtui"]


@pytest.fixture
def model(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)  # it would hide a missing flush
    return store_model(ROYALS | {"café": [-1, 0, 0.1]})


def words(report):
    return [neighbour["word"] for neighbour in report["neighbours"]]


def test_a_pipe_gets_words_and_cosines_and_the_notes_go_elsewhere(model):
    done = wvtui("nearest", "tiny", "KING", "-k", 2)
    assert done.stdout == "queen\t0.816497\nman\t0.707107\n"
    assert done.stderr == "Used 'king' for 'KING'.\n"


def test_an_analogy_by_multiplication_adds_its_score(model):
    report = wvtui_json("analogy", "tiny", "man", "woman", "king", "--method", "mul", "--limit", 4)
    assert (words(report), report["exact"]) == (["queen"], True)
    assert set(report["neighbours"][0]) == {"word", "similarity", "score"}


def test_similarity_gives_the_cosine_the_distance_and_the_stored_product(model):
    report = wvtui_json("similarity", "tiny", "man", "king")
    values = [report[key] for key in ("similarity", "distance", "dot")]
    assert values == pytest.approx([0.5**0.5, 1 - 0.5**0.5, 2])


def test_either_side_of_a_trained_model_can_be_asked(model):
    np.save(model.folder / "context.npy", model.vectors[::-1])
    write_checksums(model.folder)
    assert wvtui_json("vector", "tiny", "woman", "--vectors", "mean")["vector"] == [1, 1, 0.5]
    report = wvtui_json("nearest", "tiny", "king", "-k", 1, "--vectors", "context")
    assert words(report) == ["woman"]


def test_an_unknown_word_is_an_error_in_json_too(model):
    report = wvtui_json("nearest", "tiny", "qeuen", code=1)
    assert (report["query"], report["suggestions"]) == ("qeuen", ["queen"])
    assert "not in tiny" in report["error"]


def test_a_list_of_queries_gets_a_line_for_each(model):
    done = wvtui("nearest", "tiny", "-", "-k", 1, input="\ufeffking\r\nzebra\r\n\r\ncafé + king")
    assert done.stdout.splitlines() == ["king\tqueen", "zebra", "", "café + king\tqueen"]
    assert "'zebra' is not in tiny" in done.stderr


def test_each_query_is_answered_before_the_next_is_read(model):
    command = [*PROGRAM, "nearest", "tiny", "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as asked:
        for line, field in ((b"king\n", "neighbours"), (b"caf\xe9\n", "error")):
            asked.stdin.write(line)
            asked.stdin.flush()
            assert field in json.loads(asked.stdout.readline())
    assert asked.returncode == 0


@pytest.mark.parametrize("query", ["king", "-"])
def test_a_reader_that_leaves_early_causes_no_noise(model, query):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*PROGRAM, "nearest", "tiny", query], **pipes) as asked:
        asked.stdout.close()
        assert asked.communicate(b"king\nqueen\n")[1] == b""


def test_an_index_is_built_once_and_used_only_when_asked(model):
    report = wvtui_json("index", "tiny", "--trees", 3)
    assert (report["recall"], report["trees"]) == (1, 3)
    answer = wvtui_json("nearest", "tiny", "king", "-k", 2, "--approximate")
    assert (words(answer), answer["exact"]) == (["queen", "man"], False)
    assert wvtui_json("nearest", "tiny", "king", "-k", 2)["exact"]
    assert wvtui_json("index", "tiny") == report


def test_an_unfinished_run_is_searched_exactly():
    store_model(ROYALS, progress=0.5)
    report = wvtui_json("nearest", "tiny", "king", "-k", 1, "--approximate")
    assert (report["exact"], report["partial"]) == (True, True)
    assert "unfinished" in wvtui("index", "tiny", code=1).stderr
