"""Input past a limit is refused by the real commands, under a cap on their memory."""

import gzip
import os
import resource
import struct

import pytest

from tests.engine.io.saving import zipped
from tests.engine.vectors.files import exported, saved
from tests.support import store_model, wvtui, wvtui_json, wvtui_process

CAP = 1 << 30


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


def refusal(*arguments, code=1):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # it reserves memory for each
    return wvtui_process(*arguments, code=code, preexec_fn=capped, env=environment).stderr


def huge_fasttext():
    content = bytearray(exported(store_model({"a": [1, 2]}), "fasttext")[0].read_bytes())
    struct.pack_into("<i", content, 8, 9000)  # the dimension
    struct.pack_into("<i", content, 40, 2**31 - 1)  # the buckets
    return bytes(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"3000000000 300\na 1 2\n", "up to 200,000,000 words"),
        (lambda: b"2 10001\na " + bytes(40004), "1 to 10,000 dimensions"),
        (lambda: b"199000000 9999\na " + bytes(39996), "8.0 TB, and the workspace has"),
        (huge_fasttext, "77.3 TB, and the workspace has"),
        (lambda: gzip.compress(b"a 1 2\n") + gzip.compress(b"1" * 10**7) * 300, "a line is longer"),
    ],
    ids=["words", "dimensions", "terabytes", "subwords", "endless line"],
)
def test_vector_files(workspace, content, cause):
    assert cause in refusal("import", saved(content()), "--name", "m")
    assert not list(workspace.glob("models/*m*"))


def test_three_gigabytes_without_a_blank():
    assert "without a space" in refusal("stats", saved(gzip.compress(b"a" * 10**7) * 300))


def test_settings_and_queries():
    assert "at most 10,000" in refusal("train", "sample-en", "--name", "m", "--dim", 10_001, code=2)
    assert "10,000 characters" in refusal("nearest", "wiki-mini", "a + " * 2501)


@pytest.mark.parametrize("member", ["sub/../../../../escaped.txt", "{folder}/escaped.txt"])
def test_an_archives_members_are_read_and_never_unpacked(tmp_path, member):
    archive = saved(zipped({member.format(folder=tmp_path): "a 1 2\n", "safe.txt": "b 3 4\n"}))
    assert wvtui_json("stats", archive)["tokens"] in (3, 6)
    wvtui("import", archive, "--name", "m", "--member", "safe.txt")
    assert not list(tmp_path.parent.rglob("escaped.txt"))
