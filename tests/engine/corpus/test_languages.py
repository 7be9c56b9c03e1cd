"""Casing, elision, segmentation, lemmas and stop words, in a corpus and in its model."""

import gzip

import pytest

from tests.engine.corpus.streams import stream_of, units
from tests.engine.training.problems import corpus_of, fit
from tests.support import real_data
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.corpus import blocks, encoder
from wvtui.engine.corpus.tokenizer import model_tokenizer
from wvtui.engine.library.opening import open_model
from wvtui.engine.search.lookup import find_word
from wvtui.engine.storage.home import own_folder
from wvtui.engine.training.fine_tuning import settings_after

TURKISH = "İlk gün İzmir sıcaktı.\nBu ilk izmir gezisi.\nIşık geldi, ışık gitti.\n"
CHINESE = "我们今天学习自然语言。\n"


def counts(stream, *words):
    return [int(stream.counts[stream.words.row(word)]) for word in words]


def test_turkish_casing_is_noticed_and_english_keeps_its_i(read):
    assert counts(read(TURKISH), "ilk", "izmir", "ışık") == [2, 2, 2]
    assert counts(read("I saw Işık in İzmir.\n" + "It is a city.\n" * 9), "i", "izmir") == [1, 1]
    assert units(read("IRMAK", language="tr_TR")) == [["ırmak"]]


def test_elision_frees_the_word_unless_the_language_has_none(read):
    text = "L'homme boit de l’eau.\nUn homme, une eau, un verre d'eau.\nI don't\n"
    assert counts(read(text), "eau", "homme", "don't") == [3, 2, 1]
    assert counts(read(text, language="en"), "l'eau", "d'eau") == [1, 1]


@pytest.mark.parametrize(
    ("text", "language", "word"),
    [
        (CHINESE, "zh", "学习"),
        ("私は毎朝七時に起きて朝ご飯を食べます。\n", "ja", "毎朝"),
        ("วันนี้อากาศดีมากเราจึงไปเดินเล่นที่สวนสาธารณะ\n", "th", "อากาศ"),
    ],
)
def test_text_without_blanks_is_segmented(read, text, language, word):
    stream = read(text * 5)
    assert (stream.options.language, counts(stream, word)) == (language, [5])
    with pytest.raises(WvtuiError, match="segmentation"):
        read(text * 5, tokenizer="whitespace")


def test_segmented_text_keeps_its_words(read):
    line = ["我们", "今天", "在", "图书馆里", "学习", "自然语言"]
    assert units(read(" ".join(line))) == [line]


def test_chinese_is_noticed_late_too_and_needs_no_line_ends_or_much_memory(read, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 200)
    monkeypatch.setattr(encoder, "MOST_POOL_BYTES", 500)
    text = "plain words first\n" * 50 + "".join(f"{CHINESE[:-2]}{n}。" for n in range(300))
    assert counts(read(text), "学习", "plain", "299") == [300, 50, 1]


def test_lemmas_and_stop_words(read, write):
    text = "The mice were running to the houses, and they didn't stop in the 1990s.\n"
    expected = [["mouse", "run", "house", "didn't", "stop", "1990s"]]
    listed = write("The\nbe\nto\nand\nthey\nin\n")
    assert units(read(text, lemmas=True, language="en", stop_words=listed)) == expected
    assert units(read(text * 9, lemmas=True, stop_words=listed)) == expected * 9
    assert units(read("a b c", stop_words="A,c")) == [["b"]]


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"lemmas": True}, WvtuiError, "--language"),
        ({"lemmas": True, "language": "zh"}, WvtuiError, "no lemmas"),
        ({"language": "French"}, UsageError, "two letters"),
        ({"stop_words": "absent.txt"}, WvtuiError, "no file 'absent.txt'"),
    ],
)
def test_options_that_cannot_be_met_are_explained(read, options, error, cause):
    with pytest.raises(error, match=cause):
        read("xq zzk vvp", **options)


def test_a_model_goes_on_tokenising_as_it_was_trained(tmp_path, write):
    listed = write("bu\n")
    fitting, _ = fit(*corpus_of(tmp_path, TURKISH, stop_words=str(listed), min_count=1, epochs=1))
    fitting.save(own_folder("m"))
    listed.unlink()
    model = open_model("m")
    assert model_tokenizer(model.about, model.folder)("Bu IŞIK") == ["ışık"]
    assert [find_word(model, typed).word for typed in ("Işık", "İzmir")] == ["ışık", "izmir"]
    later = settings_after(model, {})
    assert units(stream_of(write("Bu IRMAK"), **later.tokenising.values())) == [["ırmak"]]
    with pytest.raises(UsageError, match="--language"):
        settings_after(model, {"language": "en"})


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "cp1254"])
def test_real_turkish_has_no_combining_dots(read, encoding):
    with gzip.open(real_data("in-the-wild/tr_pud.txt.gz"), "rt") as file:
        stream = read(file.read().encode(encoding, "ignore"))
    words = stream.words.between(0, len(stream.words))
    assert "ırak" in " ".join(words) and not any("\u0307" in word for word in words)
