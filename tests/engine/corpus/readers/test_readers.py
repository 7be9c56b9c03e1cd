"""Each kind of text file gives its words and nothing else, whatever its name; or it is named."""

import gzip

import pytest

from tests.engine.corpus.streams import stream_of, units
from tests.support import real_data, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus import readers, text_options
from wvtui.engine.corpus.documents import Documents

SENTENCES = ["the café is open", "two mice ran off", "we all left"]
LINES = [sentence.split() for sentence in SENTENCES]
LEMMAS = {"is": "be", "mice": "mouse", "ran": "run", "left": "leave", ".": "."}


def each(pattern):
    return "".join(pattern.format(text, n=n) for n, text in enumerate(SENTENCES, 1))


def conllu_row(place, form, lemma="_"):
    return f"{place}\t{form}\t{lemma}\tNOUN\tNN\tNumber=Sing\t0\troot\t_\t_\n"


TREEBANK = "# newdoc id = d1\n" + "".join(
    f"# sent_id = s{n}\n# text = {' '.join(line)}.\n"
    + "".join(conllu_row(i, word, LEMMAS.get(word, word)) for i, word in enumerate([*line, "."], 1))
    + "\n"
    for n, line in enumerate(LINES, 1)
)
KINDS = {
    "conllu": TREEBANK,
    "numbered": each("{n}\t{}.\n"),
    "numbered by hand": each("{n}. {}\n"),
    "numbered below a title": "My sentences\n\n" + each("{n}0\t{}\n"),
    "srt": each("{n}\n00:00:0{n},000 --> 00:00:0{n},900\n<i>{}</i>\n\n"),
    "vtt": "WEBVTT\n\nNOTE made by\nhand\n\n"
    + each("cue-{n}\n00:0{n}.000 --> 00:0{n}.900 align:left\n<v Ann><00:01.500>{}\n\n"),
    "ass": "[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n\n[Events]\n"
    + each("Dialogue: 0,0:00:0{n}.00,0:00:0{n}.90,Default,,0,0,0,,{{\\i1}}{}\n"),
    "html": "<!DOCTYPE html>\n<html><head><title>T</title><script>var x</script></head><body>"
    "<div class='a'><h1>The caf&eacute;&nbsp;is <b>op</b>en</h1><!-- no --><p>two mice<br>ran\noff"
    "<ul><li>we all left</ul></div></body></html>",
    "pages one after another": each("<html><body><p>{}</p></body></html>\n"),
    "tei": '<?xml version="1.0" encoding="ISO-8859-1"?>\n<?xml-model href="a.rng"?>\n'
    '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>Credits</p></teiHeader><text><body>'
    '<head>the caf&eacute; is\n<hi>op</hi>en<note>Sic</note></head><p>two mi-\n<lb break="no"/>ce'
    "<lb/><choice><sic>rna</sic><corr>ran</corr></choice> off</p>"
    "<l><w>we</w><w>all</w><w>left</w></l></body></text></TEI>",
    "json strings": '["the caf\\u00e9\\nis open",\n"two mice ran off", "we all left"]',
    "json token lists": "".join(f"{line}\n".replace("'", '"') for line in LINES),
}
SAVINGS = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode("utf-16"),
    "blank lines around it": lambda text: f"\n\n{text}\n\n".encode(),
    "no last line end": lambda text: gzip.compress(text.rstrip().encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", KINDS)
def test_only_the_words_are_read(read, kind, saving):
    assert units(read(SAVINGS[saving](KINDS[kind]), "unnamed")) == LINES


def test_the_option_offers_every_reader():
    assert set(text_options.READERS) == set(readers.READERS)


def test_a_treebank_gives_its_own_lemmas_and_ids(read):
    stream = read(TREEBANK, lemmas=True)
    assert units(stream) == [[LEMMAS.get(word, word) for word in line] for line in LINES]
    assert Documents(stream).ids() == ["s1", "s2", "s3"]
    assert Documents(stream).values("document") == ["d1"] * 3


def test_a_contraction_is_one_form_and_two_lemmas(read):
    rows = [("1-2", "du"), (1, "de", "de"), (2, "le", "le"), (3, "10 000", "10 000"), ("3.1", "x")]
    text = "".join(conllu_row(*row) for row in rows)
    assert units(read(text)) == [["du", "10_000"]]
    assert units(read(text, lemmas=True)) == [["de", "le", "10_000"]]


def test_a_token_list_keeps_its_tokens_whole(read):
    record = '{"tokens": ["New York", "rolls/buns", ",", "图书馆里学习自然"], "n": 1}\n'
    expected = ["new_york", "rolls/buns", "图书馆里学习自然"]
    assert units(read(record * 2, text_field="tokens")) == [expected] * 2
    exact = read(record * 2, text_field="tokens", tokenizer="whitespace")
    assert units(exact)[0][:3] == ["New_York", "rolls/buns", ","]


BASKETS = [
    ["Whole milk", "rolls/buns"],
    ["soda"],
    ["rolls/buns", "soda", "Whole milk"],
    ["soda", "tea"],
]


@pytest.mark.parametrize("name", ["baskets.csv", "piped"])
@pytest.mark.parametrize(
    ("above", "separator", "padded"),
    [
        ("", ",", False),
        ("", "\t", False),
        ("", ";", True),
        ("Item 1,Item 2,Item 3\n", ",", True),
        ("My baskets,,\n,,\n", ",", True),
    ],
)
def test_a_baskets_items_are_its_tokens(read, name, above, separator, padded):
    rows = (separator.join(row + [""] * (3 - len(row)) * padded) for row in BASKETS)
    stream = read(above + "\n".join(rows), name)
    assert units(stream) == [[item.lower().replace(" ", "_") for item in row] for row in BASKETS]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (",0,1\n0,rye bread,tea\n1,tea,\n2,tea,rye bread\n", {}),
        ("id,items\n0,rye bread,tea\n1,tea\n2,tea,rye bread\n", {}),
        (
            "id,items\n0,\"rye bread,tea\"\n1,tea\n2,\"['tea', 'rye bread']\"\n",
            {"reader": "baskets", "text_field": "items", "id_field": "id"},
        ),
    ],
)
def test_a_baskets_number_is_its_id(read, text, options):
    stream = read(text, "baskets.csv", **options)
    assert units(stream) == [["rye_bread", "tea"], ["tea"], ["tea", "rye_bread"]]
    assert Documents(stream).ids() == ["0", "1", "2"]


def test_chinese_with_plain_commas_is_no_basket(read):
    text = "这个手机非常好用,我很喜欢\n我很喜欢,质量不错,这个手机非常好用\n质量不错\n"
    assert "手机" in units(read(text))[0]


def test_a_list_of_sentences_is_text(read):
    records = (
        '{"turns": [{"say": "Hi, how are you?"}, {"say": "Fine"}]}\n{"turns": [{"say": "No way"}]}'
    )
    stream = read(records, text_field="turns.say")
    assert units(stream) == [["hi", "how", "are", "you", "fine"], ["no", "way"]]


def test_rolling_captions_are_read_once(read):
    cues = ["one two", "one two", "one two\nthree", "three\nfour"]
    text = "WEBVTT\n\n" + "".join(
        f"00:0{n}.000 --> 00:0{n}.900\n{c}\n\n" for n, c in enumerate(cues)
    )
    assert units(read(text)) == [["one", "two"], ["three"], ["four"]]


def test_a_data_sets_readme_is_no_table(write, tmp_path):
    write("# About\n", "set/README.md")
    write('{"text": "a b"}\n', "set/train.jsonl")
    assert "README.md (no table)" in stream_of(tmp_path / "set", text_field="text").notices[0]


@pytest.mark.parametrize(
    "text",
    [
        "Yes, sir, I will\nNo, madam\nWell, yes, sir, no\n",
        "1 went home\n7 stayed here\n3 left early\n",
        "0 5 3 8\n1 7 2 0\n2 3 5 1\n",
        "\tIt was late\n\tand we left\n",
        "<s> the cat sat </s>\n<s> the <unk> ran </s>\n",
        '["Quoted," she said.] And more\n',
        '["Yes", "no"] were her answers\n',
        "# A heading\n1\tno treebank\nand more\n",
        "so sad" + "," * 60 + " i can't\nno\n",
        "<p>Great phone</p>\nplain one\nplain two\n",
        "<s> <unk> ran </s>\n<s> it <unk> </s>\n",
        "Monday\tfine day\nTuesday\tsome rain\n",
        "the\tcat\tsat\ncat\tthe\tran\n",
    ],
)
def test_text_that_only_resembles_another_kind_stays_plain(read, text):
    assert units(read(text, tokenizer="whitespace")) == [line.split() for line in text.splitlines()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<mediawiki xml:lang="en">\n<page><title>Cat</title></page>', "MediaWiki.*WikiExtractor"),
        ('<?xml version="1.0"?>\n<rss><item>news</item></rss>', "XML, but not TEI"),
        ("<corpus>\n<doc n='1'>a b</doc>\n</corpus>", "XML, but not TEI"),
        ("<TEI><text><body><p>never closed</body></text></TEI>", "not well-formed.*line 1"),
        ("EU NNP B-ORG\nrejects VBZ O\ncalls NNS O\n\n" * 5, "tagged text"),
        ("<s>\nthe\tDT\tthe\ncat\tNN\tcat\nsat\tVBD\tsit\n</s>\n" * 5, "tagged text"),
        ("( (S (NP (DT The) (NN cat)) (VP (VBD sat))) )\n", "treebank in brackets"),
        ("the" + " 0.25 -0.5" * 10 + "\n", "wvtui import"),
        ("1\tgood film\n0\tbad film\n1\tfine film\n", "table.*--text-field"),
        ("id, text\n1, red fox\n2, blue jay\n", "table.*--text-field"),
    ],
)
def test_what_is_not_read_is_named_and_can_be_read_as_text(read, text, cause):
    with pytest.raises(WvtuiError, match=cause):
        read(text, "unnamed")
    assert read(text, reader="text").tokens


def test_tei_opens_no_other_file(read, write):
    entity = f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{write("secret").as_uri()}">]>'
    with pytest.raises(WvtuiError, match="not well-formed"):
        read(f"{entity}<TEI><text><body><p>a &x;</p></body></text></TEI>")


def test_in_a_folder_what_is_not_read_is_skipped_by_name(write, tmp_path):
    write("<mediawiki></mediawiki>", "corpus/dump.xml")
    write("version https://git-lfs.github.com/spec/v1\n", "corpus/big.txt")
    write(KINDS["html"], "corpus/page.html")
    stream = stream_of(tmp_path / "corpus")
    assert units(stream) == LINES
    assert "big.txt (a Git LFS pointer); dump.xml (a MediaWiki dump)" in stream.notices[0]


def test_standard_input_is_recognised_like_a_file():
    assert wvtui_json("stats", "-", input=TREEBANK)["tokens"] == 11
    refusal = wvtui("stats", "-", input="id,text\n1,red fox\n", code=1).stderr
    assert "the piped input is a table" in refusal


def test_a_list_of_words_is_no_text_to_train_on():
    words = "the\ncat\nsat\n" * 30 + "U.S.\n"
    assert "a single word" in wvtui("train", "-", "--name", "m", input=words, code=1).stderr


@pytest.mark.slow
def test_a_real_treebank_has_about_the_tokens_of_its_sentences(read):
    path = real_data("in-the-wild/fr_pud.conllu.gz")
    with gzip.open(path, "rt") as lines:
        sentences = "".join(line[9:] for line in lines if line.startswith("# text = "))
    assert stream_of(path).tokens == pytest.approx(read(sentences).tokens, rel=0.05)


def test_a_file_with_numbered_paragraphs_is_one_document_among_others(tmp_path):
    (folder := tmp_path / "rulings").mkdir()
    (folder / "a.txt").write_text("the court finds\n" + each("{n}. {}\n"))
    (folder / "b.txt").write_text("the appeal fails\n")
    stream = stream_of(folder)
    assert Documents(stream).ids() == ["a.txt", "b.txt"]
    assert units(stream)[0] == ["the", "court", "finds"]


def test_several_files_of_numbered_sentences_lose_their_numbers(tmp_path):
    (folder := tmp_path / "news").mkdir()
    for name in ("a.txt", "b.txt"):
        (folder / name).write_text(each("{n}\t{}\n"))
    assert units(stream_of(folder)) == 2 * LINES


@pytest.mark.slow
def test_real_numbered_sentences_read_like_their_second_column(read):
    path = real_data("in-the-wild/eng_news_2016_10K-sentences.txt.gz")
    with gzip.open(path, "rt") as lines:
        sentences = "".join(line.partition("\t")[2] for line in lines)
    assert units(stream_of(path)) == units(read(sentences))


@pytest.mark.slow
def test_real_baskets_have_their_published_size():
    stream = stream_of(real_data("corpora/groceries.csv.gz"))
    assert (stream.lines, len(stream.words)) == (9835, 169)
    assert (stream.words[0], stream.counts[0]) == ("whole_milk", 2513)
