"""Vectors in tables, bare matrices with their keys, and keys that wrap a word."""

import io
import json
import pickle

import numpy as np
import pytest
import safetensors.numpy

from tests.engine.io.saving import by_pandas, zipped
from tests.engine.vectors.files import as_dict, bare_matrix, exported, imported, saved, words_of
from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.evaluation.benchmarks import evaluate
from wvtui.engine.evaluation.items import Pair, Pairs, Question, Questions
from wvtui.engine.library.opening import open_model
from wvtui.engine.search.lookup import UnknownWord, find_word

VECTORS = {"cat": [0.5, -1.25, 3.0], "dog": [0.125, 0.25, -2.5], "bus": [1.5, 2.0, 0.75]}
WORDS, ROWS = list(VECTORS), list(VECTORS.values())


def lines(pattern):
    return "".join(
        pattern.format(w, *row, n=n) + "\n" for n, (w, row) in enumerate(VECTORS.items())
    )


@pytest.mark.parametrize(
    "content",
    [
        ",0,1,2\n" + lines("{},{},{},{}"),
        "word\t0\t1\t2\n" + lines("{}\t{}\t{}\t{}"),
        "\t0\t1\t2\n" + lines("{}\t{}\t{}\t{}"),
        '"","V1","V2","V3"\n' + lines('"{}",{},{},{}'),
        '"V1" "V2" "V3"\n' + lines('"{}" {} {} {}'),
        "V1 V2 V3\n" + lines("{} {} {} {}"),
        lines('"{}" {} {} {}'),
        lines("{}, {}, {}, {}"),
        lines("{};{};{};{}").replace(".", ","),
        "3 3\n" + lines("{} {},{},{}"),
        lines("{}\t{},{},{}"),
        "My vectors\n\n" + lines("{} {} {} {}"),
        lines("{n}\t{}\t{}\t{}\t{}"),
        "X1,X2,X3,word\n" + lines("{1},{2},{3},{0}"),
        "word,count,d1,d2,d3\n" + lines("{},9{n},{},{},{}"),
        "word,vector\n" + lines('{},"[{}, {}, {}]"'),
        lines('{{"word": "{}", "vector": [{}, {}, {}]}}'),
        json.dumps(VECTORS),
        json.dumps({n: {word: row[n] for word, row in VECTORS.items()} for n in range(3)}),
        "id,embedding,word\n" + lines("w{n},[{1} {2} {3}],{0}"),
        "word,count,x,y,z\n" + lines("{},7{n},{},{},{}"),
        lines("{n},{1},{2},{3},{0}"),
        by_pandas("to_parquet")(["word", "vector"], VECTORS.items()),
    ],
    ids=range(23),
)
def test_a_table_gives_its_keys_and_numbers_and_nothing_else(content):
    assert as_dict(imported(content)) == VECTORS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (",0,1,2\ncat,0.5,,0.25\n" + lines("{},{},{},{}"), "line 2 has '' where a number"),
        (",0,1,2\n" + lines("{},{},{},{}") + "eel,0.5,0.25\n", "line 5 has 3 cell"),
        ("4 3\n" + lines("{} {},{},{}"), "promises 4 words, but holds 3"),
        ("cat,0,3456,-1,3032\ndog,0,4456,0,9216\n", "both between its numbers and inside"),
        ("word,vector\n" + lines("{},[{} {} ... {} 0.5]"), "in place of most numbers"),
        ("a,b,V1,V2\nx,y,0.5,0.25\nz,w,0.5,0.75\n", "Several columns"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(content, cause):
    with pytest.raises(WvtuiError, match=cause):
        imported(content)


BARE = {
    "projector": lines("{1}\t{2}\t{3}"),
    "csv with a header": "0,1,2\n" + lines("{1},{2},{3}"),
    "savetxt": bare_matrix("savetxt", ROWS),
    "npy": bare_matrix("npy", ROWS, np.float64),
    "npy by columns": bare_matrix("npy", ROWS, np.float16, "F"),
    "safetensors": bare_matrix("safetensors", ROWS),
}


@pytest.mark.parametrize("form", BARE)
def test_a_bare_matrix_needs_its_keys(form):
    with pytest.raises(WvtuiError, match=r"without words.*--words"):
        imported(BARE[form])
    assert as_dict(imported(BARE[form], words=str(saved("cat\ndog\nbus\n")))) == VECTORS
    for keys in ("cat\ndog\n", "cat\ndog\nbus\neel\n"):
        with pytest.raises(WvtuiError, match=r"has 3 rows, but .* has [24] keys"):
            imported(BARE[form], words=str(saved(keys)))


@pytest.mark.parametrize(
    ("header", "keys"),
    [
        ("", ["-1", "7", "12"]),
        ("", ["1900 census", "1901 census", "1902 census"]),
        ("", [f"{n}.1" for n in range(40)] + ["V10.3"]),
        ("2 2\n", ["1.212,-0.374", "0.5,0.25"]),
    ],
)
def test_keys_that_look_like_numbers_stay_keys(header, keys):
    assert words_of(imported(header + "".join(f"{key} 0.5 0.25\n" for key in keys))) == keys


@pytest.mark.parametrize("keys", [["250.1", "401.9"], ['"a"', '"b"']])
def test_no_glove_file_is_written_that_would_read_back_otherwise(keys):
    model = store_model(dict.fromkeys(keys, (0.5, 0.25)))
    with pytest.raises(WvtuiError, match="word2vec-text"):
        exported(model, "glove")
    assert words_of(imported(exported(model, "word2vec-text")[0])) == keys


def test_whole_numbers_stay_keys_and_an_index_gives_way_to_words():
    with pytest.raises(WvtuiError, match="without words"):
        imported("72 -3 5\n18 4 0\n9 -120 7\n")
    assert words_of(imported("7 0.5 1\n12 0.25 2\n3 1.5 0\n")) == ["7", "12", "3"]
    indexed, words = ",0,1,2\n" + lines("{n},{1},{2},{3}"), str(saved("cat\ndog\nbus\n"))
    assert "row numbers" in imported(indexed).notices[0]
    assert as_dict(imported(indexed, words=words)) == VECTORS
    with pytest.raises(WvtuiError, match="keys of its own"):
        imported(lines("{} {} {} {}"), words=words)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("k.txt", "word\r\ncat\r\ndog\r\nbus\r\n\r\n".encode("utf-16")),
        ("k.txt", "cat 90\ndog 12\nbus 7\n"),
        ("k.tsv", "Word\tCount\ncat\t9\ndog\t7\nbus\t1\n"),
        ("k.csv", ",0\n0,cat\n1,dog\n2,bus\n"),
        ("k.json", json.dumps({"dog": 1, "cat": 0, "bus": 2})),
        ("k.tsv", "bus\t2\ncat\t0\ndog\t1\n"),
        ("k.json", json.dumps(WORDS)),
        ("k.pkl", pickle.dumps(WORDS, 0)),
        ("k.npy", bare_matrix("npy", WORDS, str)),
    ],
)
def test_keys_as_people_save_them(name, content):
    assert as_dict(imported(BARE["npy"], words=str(saved(content, name)))) == VECTORS


def test_keys_are_found_beside_the_matrix_and_nothing_in_them_is_run(tmp_path):
    saved(pickle.dumps(WORDS, 0), "1900-vocab.pkl")
    matrix = saved(BARE["npy"], "1900-w.npy")
    assert as_dict(imported(matrix)) == VECTORS
    np.savez(archive := io.BytesIO(), vectors=ROWS, words=WORDS)
    assert as_dict(imported(archive.getvalue())) == VECTORS
    saved(f"cos\nmkdir\n(V{tmp_path / 'sprung'}\ntR.", "1900-vocab.pkl")
    with pytest.raises(WvtuiError, match="no list of keys"):
        imported(matrix)
    assert not (tmp_path / "sprung").exists()


def test_a_model2vec_folder_opens_with_its_mapping_and_weights(tmp_path):
    tensors = {"embeddings": np.array(ROWS[:2], np.float16), "mapping": np.array([1, 0, 1])}
    tensors["weights"] = np.array([1, 2, 4], np.float32)
    tokenizer = {"model": {"vocab": [["▁cat", -1.5], ["s", -2.5]]}}
    tokenizer["added_tokens"] = [{"id": 2, "content": "[UNK]"}]
    files = {"model.safetensors": safetensors.numpy.save(tensors), "config.json": b"{}"}
    files["tokenizer.json"] = json.dumps(tokenizer).encode()
    (folder := tmp_path / "potion").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    expected = {"▁cat": ROWS[1], "s": [1, -2.5, 6], "[UNK]": [0.5, 1, -10]}
    assert as_dict(model := open_model(str(folder))) == as_dict(imported(zipped(files))) == expected
    assert (model.name, find_word(model, "cat").word) == ("potion", "▁cat")


def test_bfloat16_is_read():
    import safetensors.torch
    import torch

    content = safetensors.torch.save({"w": torch.tensor(ROWS, dtype=torch.bfloat16)})
    assert as_dict(imported(content, words=str(saved("cat\ndog\nbus\n")))) == VECTORS


def test_keys_in_another_encoding_are_named_and_can_be_converted():
    path = saved("grün 1 0\nblau 0 1\n".encode("cp1252"))
    for _ in range(2):
        assert "--encoding" in wvtui("vector", path, "blau").stderr
    assert wvtui_json("vector", path, "grün", "--encoding", "cp1252")["vector"] == [1, 0]


PLANE = {"cat": [1, 0, 0], "cats": [1, 0, 1], "dog": [0.2, 1, 0], "dogs": [0.2, 1, 1]}


@pytest.mark.parametrize(
    ("pattern", "others"),
    [
        ("{}_NOUN", {"cat_food_NOUN": [1, 1, 0], "cat_VERB": [0, 0, 1]}),
        ("{}|NOUN", {}),
        ("/c/en/{}", {"/c/de/hunde": [0.1, 1, 1.1], "/c/de/cat": [0, 0, 1]}),
    ],
)
def test_a_plain_word_finds_its_tagged_key_in_queries_and_benchmarks(pattern, others):
    own = {pattern.format(word): vector for word, vector in PLANE.items()}
    model = store_model(others | own if pattern[0] == "/" else own | others)
    assert find_word(model, "Cat").note == f"Used '{pattern.format('cat')}' for 'Cat'."
    with pytest.raises(UnknownWord):
        find_word(model, "ca")
    pairs = [Pair("cat", "cats", 9), Pair("cat", "dog", 5), Pair("cat", "dogs", 1)]
    similar = evaluate(model, Pairs("p", pairs))
    assert (similar.used, similar.spearman) == (3, 1)
    assert pattern.format("cat") in similar.notes[-1]
    assert evaluate(model, Questions("q", [Question("", *PLANE)])).correct == 1


def test_an_ordinary_model_does_not_take_a_phrase_for_a_tag():
    with pytest.raises(UnknownWord):
        find_word(store_model(PLANE | {"fox_NEWS": [1, 1, 1]}), "fox")
