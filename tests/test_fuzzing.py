"""Whatever a file holds, its reader gives a result or our own error.

Each sample is damaged 20 times in the quick tests. The slow tests go on to 100, or to the number
in WVTUI_TEST_ROUNDS.
"""

import os
import random
import shutil
from contextlib import suppress

import pytest

from tests.engine.io.saving import PACKINGS, TABLE_FORMS
from tests.engine.vectors.files import bare_matrix, content_in, imported, saved
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.evaluation.benchmark_files import read_benchmark
from wvtui.engine.evaluation.labelled import read_labelled
from wvtui.engine.io import catalogue
from wvtui.engine.io.word_lists import word_list
from wvtui.engine.storage.home import home

LONG_PASS = pytest.param(int(os.environ.get("WVTUI_TEST_ROUNDS", 100)), marks=pytest.mark.slow)
pytestmark = pytest.mark.parametrize("rounds", [20, LONG_PASS])

VECTORS = {"a": [1.0, 0.5], "b": [-2.0, 3.0]}
TELLING = [
    *b'\0\r\n\t ",;:{}[]\\-.e9',
    b"\xff\xfe",
    b"\xef\xbb\xbf",
    b"9" * 30,
    b"nan",
    b"[" * 2000,
]


def corpus(**options):
    return lambda path: prepare_stream([path], TextOptions(**options))


def listed(path):
    home().mkdir(exist_ok=True)
    shutil.copy(path, home() / "catalogue.tsv")
    return catalogue.items()


def benchmark(path):
    return read_benchmark(path, "mine")


TEXTS = {
    "text": (corpus(), "Grüne Äpfel, don’t\n\nwell-known 3.14\n" * 3),
    "wiki": (corpus(phrases=True), '<doc id="1" title="A">\nA b <br> c\n</doc>\n' * 3),
    "utf-16": (corpus(encoding="utf-16"), "ab cd\n" * 4),
    "csv": (corpus(text_field="text"), 'id,text\n1,"a, ""b""\nc"\n2,d e\n'),
    "jsonl": (corpus(text_field="text"), '{"text": "a \\u00e9", "n": [1]}\n{"text": "c"}\n'),
    "json": (corpus(text_field="a.t", where="y>1"), '[{"a": {"t": ["x y"]}, "y": 2}]'),
    "baskets": (corpus(), "milk,rye bread\nrye bread\neggs,milk,rye bread\n"),
    "numbered": (corpus(), "1\ta b\n2\tc d\n3\te f\n"),
    "conllu": (
        corpus(lemmas=True),
        "# sent_id = a\n1-2\tdu" + "\t_" * 8 + "\n1\tde\tde" + "\t_" * 7,
    ),
    "html": (corpus(), "<html><body><p>a &amp; <b>b</b></p><script>c</script></body></html>"),
    "tei": (
        corpus(),
        "<TEI><text><body><p>a<lb break='no'/>b<note>c</note></p></body></text></TEI>",
    ),
    "subtitles": (corpus(), "1\n00:00:01,000 --> 00:00:02,000\n<i>a b</i>\n\n"),
    "vector table": (imported, '"","V1","V2"\n"a",0.5,1.25\n"b",-2.0,3.5\n'),
    "pairs": (benchmark, "Title\nw1;w2;score\ncat;dog;7,5\nsun;moon;3,25\n\na;b;1,0\n"),
    "analogies": (benchmark, ": capitals\nparis france rome italy\n: family\na b c d\n"),
    "labels": (read_labelled, 'text,label\n"good, very",pos\nbad film,neg\nfine,pos\nno,neg\n'),
    "words": (lambda path: word_list(str(path)), 'math, algebra\n"new york"\nart\n'),
    "word lists": (lambda path: word_list(f"{path}:a"), '{"a": ["x", "y"], "b": ["z"]}'),
    "catalogue": (
        listed,
        f"name\tkind\tbytes\tchecksum\turl\nx\tcorpus\t9\tmd5:{'0' * 32}\thttp://h/x",
    ),
}


def damaged_copies(content, seed, rounds):
    chance = random.Random(seed)
    for _ in range(rounds):
        damaged = bytearray(chance.choice([bytes] * 16 + list(PACKINGS.values()))(content))
        for _ in range(chance.randint(1, 3)):
            place, new = chance.randrange(len(damaged)), chance.choice(TELLING)
            new = bytes([new]) if isinstance(new, int) else new
            damaged[place : place + chance.randint(0, 2)] = chance.choice(
                [new, chance.randbytes(2)]
            )
        yield bytes(damaged[: chance.choice([None, None, None, place])])


def assert_survives(read, content, seed, rounds):
    read(saved(content, "input"))
    refused = rounds
    for damaged in damaged_copies(content, seed, rounds):
        with suppress(WvtuiError):
            read(saved(damaged, "input"))
            refused -= 1
    assert refused, "the damage never reached the reader"
    return refused


@pytest.mark.parametrize(
    "format", ["word2vec-text", "word2vec-binary", "glove", "fasttext", "gensim", "torch"]
)
def test_vector_files(format, rounds):
    assert assert_survives(imported, content_in(format, VECTORS), format, rounds) > rounds / 4


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_binary_tables(form, rounds):
    content = TABLE_FORMS[form](["text", "year"], [("a b", 1900), ("c d", 1950)])
    assert_survives(corpus(text_field="text"), content, form, rounds)


@pytest.mark.parametrize("format", ["npy", "safetensors"])
def test_bare_matrices(format, rounds):
    words, content = saved("a\nb\n"), bare_matrix(format, list(VECTORS.values()))
    assert_survives(lambda path: imported(path, words=str(words)), content, format, rounds)


@pytest.mark.parametrize("kind", TEXTS)
def test_text_files(kind, rounds):
    read, text = TEXTS[kind]
    assert_survives(read, text.encode("utf-16" if kind == "utf-16" else "utf-8"), kind, rounds)
