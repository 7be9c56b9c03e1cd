import hashlib
import os

import pytest

from tests.support import store_model, wvtui, wvtui_json, wvtui_process

RATINGS = "king queen 9\nman king 5\nman queen 2\ncat dog 7\n"


@pytest.fixture(autouse=True)
def model(workspace):
    vectors = {"man": [1, 0, 0], "woman": [1, 1, 0], "king": [1, 0, 1], "queen": [1, 1, 1]}
    return store_model(vectors | {"apple": [-1, 0, 0.1]})


def test_the_bundled_benchmarks_are_the_default_and_need_no_heavy_library():
    done = wvtui_process("eval", "tiny", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    rows = [line.split("\t") for line in done.stdout.splitlines()]
    assert [row[0] for row in rows[:3]] == ["ws353", "simlex999", "google-analogies"]
    assert ["google-analogies/family", "accuracy", "1", "2", "506"] in rows
    assert ["google-analogies/currency", "accuracy", "n/a", "0", "866"] in rows
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"scipy.stats", "torch", "numba"}


def test_a_users_files_are_scored_with_their_misses(tmp_path):
    (tmp_path / "rated.txt").write_text(RATINGS)
    (tmp_path / "asked.txt").write_text(": royal\nman woman king queen\nman woman king apple\n")
    files = [tmp_path / "rated.txt", tmp_path / "asked.txt"]
    rated, asked = wvtui_json("eval", "tiny", *files, "--misses", 3)["results"]
    assert [rated[key] for key in ("spearman", "p_value", "used", "total")] == [1, 0, 3, 4]
    assert rated["missing"] == ["cat", "dog"]
    assert asked["sections"] == [
        {"name": "royal", "correct": 1, "used": 2, "total": 2, "accuracy": 0.5}
    ]
    assert [(miss["expected"], miss["answer"]) for miss in asked["misses"]] == [("apple", "queen")]


def test_the_vocabulary_limit_is_shown_and_spares_the_similarities(tmp_path):
    (tmp_path / "rated.txt").write_text(RATINGS)
    done = wvtui("eval", "tiny", tmp_path / "rated.txt", "google-analogies", "--vocab-limit", 3)
    assert done.stdout.splitlines() == [
        "rated.txt\tSpearman\t1\t3\t4\t0",
        "google-analogies\taccuracy\tn/a\t0\t19544\t",
    ]
    assert "the first 3 of 5 words" in done.stderr
    assert "case is ignored" in done.stderr


def test_a_catalogue_benchmark_is_used_by_name_once_it_is_downloaded(workspace):
    checksum = f"md5:{hashlib.md5(RATINGS.encode()).hexdigest()}"
    (workspace / "catalogue.tsv").write_text(
        "name\tkind\tbytes\tchecksum\turl\n"
        f"royal\tbenchmark\t{len(RATINGS)}\t{checksum}\thttps://example.invalid/royal.txt\n"
    )
    assert "wvtui download royal" in wvtui("eval", "tiny", "royal", code=1, input="").stderr
    (workspace / "downloads").mkdir()
    (workspace / "downloads" / "royal.txt").write_text(RATINGS)
    [result] = wvtui_json("eval", "tiny", "royal")["results"]
    assert (result["benchmark"], result["spearman"]) == ("royal", 1)
