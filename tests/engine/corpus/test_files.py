import bz2
import codecs
import gzip
import lzma
import textwrap
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.corpus.streams import as_text, shared_workspace, stream_of, units, zipf_lines
from tests.engine.io.saving import PACKINGS, tarred, zipped
from tests.support import real_data
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.io import archives, decoding
from wvtui.engine.io.decoding import ENCODINGS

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
OWN = {
    "cp1252": TEXT,
    "mac-roman": "Les élèves étaient déjà là, et la fête a commencé très tôt à côté du château.\n",
    "cp1250": "Dzieci bawią się w ogrodzie, śpiewają piosenki i czytają książki.\n",
    "iso8859-2": "Dzieci bawią się w ogrodzie, śpiewają piosenki i czytają książki.\n",
    "cp1251": "Привет, как дела у вас сегодня? Всё хорошо.\n",
    "koi8-r": "Привет, как дела у вас сегодня? Всё хорошо.\n",
    **dict.fromkeys(("cp866", "iso8859-5"), "Привет, как дела у вас сегодня? Всё хорошо.\n"),
    "koi8-u": "Привіт, як у вас сьогодні справи? Її діти їдуть до Києва.\n",
    "cp850": "Die Bären saßen früher gern über der größten Brücke.\n",
    "cp852": "Dzieci bawią się w ogrodzie, śpiewają piosenki i czytają książki.\n",
    "iso8859-7": "Άλλη μέρα, πώς είστε σήμερα; Ο καιρός είναι πολύ καλός.\n",
    "iso2022_jp_2": "私は毎朝七時に起きて朝ご飯を食べます。\n",
    "cp1253": "Καλημέρα, πώς είστε σήμερα; Ο καιρός είναι πολύ καλός.\n",
    "cp1254": "Sabah güneşin ışığı odayı aydınlattı, çocuklar kapıyı açtı.\n",
    "cp1255": "שלום לכולם, היום אנחנו הולכים אל הים עם הילדים.\n",
    "cp1256": "ذهب الطلاب إلى المدرسة في الصباح الباكر.\n",
    "cp1257": "Labas rytas, kaip jūs šiandien gyvenate? Vaikai žaidžia kieme ir skaito knygą.\n",
    "cp874": "วันนี้อากาศดีมากเราจึงไปเดินเล่นที่สวนสาธารณะ\n",
    "cp932": "私は毎朝七時に起きて朝ご飯を食べます。\n",
    "euc-jp": "私は毎朝七時に起きて朝ご飯を食べます。\n",
    "gb18030": "我们今天在图书馆里学习自然语言处理。\n",
    "big5": "我們今天在圖書館裡學習自然語言處理。\n",
    "cp949": "오늘은 날씨가 좋아서 우리는 공원에 갔습니다.\n",
    # Without a byte order mark, only the zero bytes of Latin letters show UTF-16.
    "utf-16-le": TEXT,
    "utf-16-be": TEXT,
}
"""A text in a language that each encoding is used for. The Unicode ones take any."""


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
    assert "a.txt as utf-16" in stream.notices[0]
    assert "Skipped 3 file(s)" in stream.notices[1] and "paper.pdf" in stream.notices[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(PROSE.encode())[:-30], "cut off or damaged"),
        (zipped({"[Content_Types].xml": "<Types/>"}), "formatted document"),
        (b"%PDF-1.7\n1 0 obj", "formatted document"),
        (TEXT.encode() * 50 + b"caf\xe9\n", r"byte 4,704 \(0xE9, in line 101\)"),
        (b"plain text\n" * 100_000 + b"caf\xe9\n", "byte 1,100,004 .* line 100,001"),
        (
            b"one caf\xe9\n" + b"plain text\n" * 100_000 + TEXT.encode() * 9,
            "UTF-8 except for byte 8 ",
        ),
        (TEXT.encode().decode("cp1252", "ignore") * 3, "line 1 .* once read as Windows-1252"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\n", "git lfs pull"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary data"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(WvtuiError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("text", "encoding", "word"),
    [
        ("where xψ and yψ are real numbers\n", "utf-8", "xψ"),
        ("Sabah güneşin ışığı odayı aydınlattı, çocuklar kapıyı açtı.\n" * 4, "cp1254", "ışığı"),
        ("Az első vonat hétfőn indul, és a tűzoltók is ott lesznek.\n" * 4, "latin2", "első"),
        ("Dzieci bawią się w ogrodzie i czytają książki.\n" * 4, "latin2", "książki"),
        ("Привет, как дела у вас сегодня? Всё хорошо.\n" * 4, "cp1251", "сегодня"),
        ("città\nperché\n", "cp1252", "città"),
        ("„Spaß“ und „Maß“\n", "cp1252", "spaß"),
    ],
)
def test_an_encoding_is_recognised_and_named_unless_it_is_utf8(read, text, encoding, word):
    stream = read(text.encode(encoding))
    assert stream.words.row(word) is not None
    assert any("not UTF-8" in notice for notice in stream.notices) == (encoding != "utf-8")


def test_utf8_that_is_cut_inside_a_character_is_read_and_the_byte_reported(read):
    stream = read("Der Bär\nDer Bä".encode()[:-1])
    assert units(stream) == [["der", "bär"], ["der", "b"]]
    assert "byte 15 (0xC3, in line 2)" in stream.notices[0]


def test_a_stray_byte_among_small_files_names_its_file(write, tmp_path):
    for number in range(5):
        write(TEXT.encode() + b"caf\xe9\n" * (number == 3), f"corpus/{number}.txt")
    with pytest.raises(WvtuiError, match=r"3\.txt is UTF-8 except for byte 98"):
        stream_of(tmp_path / "corpus")
    assert "of 3.txt" in stream_of(tmp_path / "corpus", encoding="utf-8").notices[0]


def test_line_ends_and_characters_survive_the_edges_of_pieces(read, monkeypatch):
    monkeypatch.setattr(decoding, "_PIECE", 7)
    stream = read((TEXT * 9).replace("\n", "\r\n"))
    assert (units(stream), stream.about["documents"]) == (LINES * 9, 18)


def test_a_link_to_nowhere_is_reported(write, tmp_path):
    write("one two", "corpus/a.txt")
    (tmp_path / "corpus" / "b.txt").symlink_to("moved.txt")
    assert "b.txt (a link to nowhere)" in stream_of(tmp_path / "corpus").notices[0]
    with pytest.raises(WvtuiError, match=r"link to moved\.txt"):
        stream_of(tmp_path / "corpus" / "b.txt")


@pytest.mark.parametrize("examples", [40, pytest.param(250, marks=pytest.mark.slow)])
def test_any_encoding_in_any_container_gives_the_same_tokens(read, examples):
    @settings(max_examples=examples)
    @given(st.sampled_from(ENCODINGS), st.sampled_from(list(PACKINGS)), st.data())
    def check(encoding, packing, data):
        sentence = OWN.get(encoding) or data.draw(st.sampled_from(list(OWN.values())))
        text = sentence * data.draw(st.integers(3, 40))
        line_end = data.draw(st.sampled_from(["\n", "\r\n", "\r"]))
        content = PACKINGS[packing](text.replace("\n", line_end).encode(encoding))
        assert units(read(content)) == units(read(text)) == units(read(content, encoding=encoding))

    check()


@pytest.mark.parametrize("packing", [name for name in PACKINGS if name not in ("plain", "tar")])
def test_a_container_that_is_cut_off_is_named(read, packing):
    content = PACKINGS[packing](as_text(zipf_lines(3000, 900, seed=1)).encode())
    with pytest.raises(WvtuiError, match="cut off or damaged"):
        read(content[: len(content) * 2 // 3])


def test_a_tar_is_read_in_one_pass_whatever_its_members_are(read, monkeypatch):
    members = {f"d/{n}.txt": (TEXT * 2000 if n == 7 else TEXT).encode("cp1252") for n in range(20)}
    opened, begin = [], archives._Cursor.__init__
    monkeypatch.setattr(archives._Cursor, "__init__", lambda *a: opened.append(begin(*a)))
    stream = read(
        gzip.compress(tarred(members | {"d/.hidden": b"no", "d/3.txt": b"%PDF-" * 20_000}))
    )
    assert (stream.tokens, stream.about["documents"], len(opened)) == (14 * 2018, 19, 1)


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
