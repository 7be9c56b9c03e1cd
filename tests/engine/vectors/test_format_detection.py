import pytest

from tests.engine.io.saving import PACKINGS, zipped
from tests.engine.vectors.files import as_dict, binary, content_in, imported, saved
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.vectors.format_detection import SeveralFiles

VECTORS = {"a": [1.0, 0.5], "b": [-2.0, 3.0]}
TEXT = "a 1 0.5\nb -2 3\n"
FORMATS = ["word2vec-text", "word2vec-binary", "glove", "fasttext", "gensim", "torch"]


@pytest.mark.parametrize("format", FORMATS)
def test_any_format_in_any_packing_is_recognised_under_any_name(format):
    for pack in PACKINGS.values():
        model = imported(saved(pack(content_in(format, VECTORS)), "vectors.txt.gz"))
        assert (as_dict(model), model.about.source.format) == (VECTORS, format)


def test_nlpls_archive_needs_no_choice():
    rows = {key.encode(): row for key, row in VECTORS.items()}
    members = {"meta.json": "{}", "README": "Version 2", "model.txt": TEXT}
    model = imported(zipped(members | {"model.bin": binary(rows)}))
    assert as_dict(model) == VECTORS
    assert model.about.source.file.endswith("/model.bin")


def test_among_several_files_the_user_picks():
    members = {"50d.txt": TEXT, "1d.txt": "a 7\n", "LICENSE": "Free\n", "__MACOSX/._50d.txt": TEXT}
    archive = saved(zipped(members))
    with pytest.raises(SeveralFiles) as raised:
        imported(archive)
    assert raised.value.members == ["1d.txt", "50d.txt"]
    assert as_dict(imported(archive, member="1d.txt")) == {"a": [7]}
    with pytest.raises(WvtuiError, match=r"holds no 2d.txt.*1d.txt, 50d.txt"):
        imported(archive, member="2d.txt")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", "Git LFS"),
        ("<!DOCTYPE html>\n<title>Sign in</title>\n", "web page"),
        ("", "empty"),
        (b"\x28\xb5\x2f\xfd\0\0", "cut off or damaged"),
        ("It was a dark night.\nNobody came.\n", "wvtui train"),
        (zipped({"a.txt": TEXT})[:-30], "cut off or damaged"),
        (zipped({"a.txt": "words\n", "b.txt": "words\n"}), "None of the 2 files"),
    ],
    ids=["lfs", "page", "empty", "zstd", "corpus", "cut zip", "no vectors"],
)
def test_what_is_no_vector_file_is_named(content, message):
    with pytest.raises(WvtuiError, match=message):
        imported(content)
