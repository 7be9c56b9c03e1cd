import bz2
import codecs
import gzip
import io
import lzma
import textwrap
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus.streams import as_text, shared_workspace, stream_of, units, zipf_lines
from tests.support import real_data
from wvtui.engine.workspace.errors import UsageError, WvtuiError

TEXT = "Die Maße der Brücke sind „größer“ als früher.\nIt’s a well-known café, isn’t it?\n"
LINES = [
    ["die", "maße", "der", "brücke", "sind", "größer", "als", "früher"],
    ["it's", "a", "well-known", "café", "isn't", "it"],
]
PROSE = (
    "The ferry left before dawn, and nobody on the quay looked up. By noon the fog had lifted "
    "from the northern islands. A boy sold apples to the passengers, who paid him in foreign "
    "coins. Was it always so cold in May? The captain thought that it was not. "
) * 3


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


SAVED = {
    "utf-8 with a mark": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16, big-endian": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "windows-1252": TEXT.encode("cp1252"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip(),
    "decomposed": unicodedata.normalize("NFD", TEXT),
    "soft hyphens": TEXT.replace("Brücke", "Brü\u00adcke"),
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode()),
    "xz of utf-16": lzma.compress(TEXT.encode("utf-16")),
    "zip from a mac": zipped({"a.txt": TEXT, "__MACOSX/._a.txt": b"\0\5", "a.png": b"\x89PNG\0"}),
    "wikiextractor": f'<doc id="1" url="u" title="T">\n{TEXT.replace(", ", "<br>")}</doc>\n',
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, form):
    assert units(read(SAVED[form])) == LINES


def test_a_byte_order_mark_is_no_part_of_the_first_token(read):
    assert units(read("Ab c".encode("utf-8-sig"), tokenizer="whitespace")) == [["Ab", "c"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_file_longer_than_the_sample_is_recognised(read, encoding):
    assert read((TEXT * 14_000).encode(encoding)).counts.tolist() == [14_000] * 14


def test_a_folder_is_read_in_order_without_its_stray_files(write, tmp_path):
    write("three", "corpus/sub/c.txt")
    write(gzip.compress(b"two"), "corpus/b.txt.gz")
    write("one".encode("utf-16"), "corpus/a.txt")
    write("", "corpus/empty.txt")
    write("hidden", "corpus/.git/config")
    write(b"\xff\xd8\xff\xe0\0\x10JFIF", "corpus/photo.jpg")
    write(b"%PDF-1.7 stream", "corpus/paper.pdf")
    write(zipped({"[Content_Types].xml": "<Types/>"}), "corpus/notes.docx")
    stream = stream_of(tmp_path / "corpus", unit="file")
    assert units(stream) == [["one"], ["two"], ["three"]]
    assert "Skipped 3 file(s)" in stream.notices[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(PROSE.encode())[:-30], "cut off or damaged"),
        (zipped({"[Content_Types].xml": "<Types/>"}), "formatted document"),
        (b"%PDF-1.7\n1 0 obj", "formatted document"),
        (PROSE.encode("utf-16-le"), "--encoding"),
        ("Привет, как дела у вас сегодня? Всё хорошо.\n".encode("cp1251") * 9, "--encoding"),
        (TEXT.encode() * 50 + b"caf\xe9\n", "--encoding"),
        (b"plain text\n" * 100_000 + b"caf\xe9\n", "--encoding"),
        ("我们今天在图书馆里学习自然语言处理。\n" * 5, "segmentation"),
        ("私は毎朝七時に起きて朝ご飯を食べます。\n" * 5, "segmentation"),
        ("วันนี้อากาศดีมากเราจึงไปเดินเล่นที่สวนสาธารณะ\n" * 5, "segmentation"),
    ],
    ids=range(10),
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(WvtuiError, match=cause):
        read(content)


def test_segmented_chinese_is_read_and_a_few_unsegmented_lines_are_named(read):
    assert read("我们 今天 在 图书馆 学习 自然 语言 处理\n").notices == []
    assert "segmentation" in read(PROSE + "我们今天在图书馆里学习自然语言处理").notices[0]


def test_a_given_encoding_is_obeyed_and_its_misfits_are_counted(read):
    assert units(read("Привет мир".encode("cp1251"), encoding="cp1251")) == [["привет", "мир"]]
    stream = read("one \ufffd two ".encode() + b"\xff \xe2\x82 three", encoding="utf-8")
    assert units(stream) == [["one", "two", "three"]]
    assert "3 byte(s)" in stream.notices[0]
    with pytest.raises(UsageError, match="--encoding"):
        read("text", encoding="klingon")


@pytest.mark.parametrize("width", [50, 72, 120])
def test_hard_wrapped_text_is_noticed_and_paragraphs_undo_it(read, width):
    wrapped = "\n \n".join([textwrap.fill(PROSE, width)] * 4)
    assert read(wrapped).hard_wrapped
    assert "--unit paragraph" in read(wrapped).notices[0]
    assert units(read(wrapped, unit="paragraph")) == units(read(f"{PROSE}\n" * 4))
    assert read(wrapped, unit="paragraph").notices == []


def test_a_sentence_or_a_paragraph_a_line_is_not_hard_wrapped(read):
    same_length = "the quick brown fox jumps over the lazy dog again and again\n" * 50
    sentences = PROSE.replace(". ", ".\n") * 5
    for text in (same_length, sentences, f"{PROSE}\n" * 30, as_text(zipf_lines(99, 50, 1, 30))):
        assert not read(text).hard_wrapped


@shared_workspace
@given(
    st.sampled_from([b"", b"\x1f\x8b", b"BZh", b"PK\3\4", b"\xff\xfe", b'{"text":', b"text\t"]),
    st.binary(max_size=60) | st.text('text,;"\t\n\r{}[:', max_size=60).map(str.encode),
    st.sampled_from([None, "text"]),
    st.sampled_from([None, None, "utf-8", "utf-16"]),
)
def test_any_bytes_end_in_a_stream_or_in_our_own_error(read, start, rest, field, encoding):
    try:
        stream = read(start + rest, text_field=field, encoding=encoding)
    except WvtuiError:
        return
    assert sum(map(len, units(stream))) == stream.tokens


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "commonest"),
    [
        ("en-novels.txt.gz", {"the", "and"}),
        ("de-bundestag.txt.gz", {"die", "und"}),
        ("de-wikipedia.txt.gz", {"der", "die"}),
        ("wikiextractor", {"the", "of"}),
    ],
)
def test_real_corpora_read_without_a_notice(name, commonest):
    stream = stream_of(real_data(f"corpora/{name}"))
    assert set(stream.words.between(0, 2)) == commonest
    assert (stream.notices, stream.about["encodings"]) == ([], ["utf-8"])
    assert stream.words.row("curid") is None
