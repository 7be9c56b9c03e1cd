import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.corpus.streams import shared_workspace
from tests.engine.io.saving import TABLE_FORMS, zipped
from tests.support import real_data, store_model
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.evaluation import benchmark_files
from wvtui.engine.evaluation.benchmarks import evaluate, load_benchmark
from wvtui.engine.evaluation.ranking import rank_models

PAIRS = [("Tiger", "Katze", 7.35), ("Maß", "Größe", 6.0), ("nan", "Zahl", 0.5), ("a", "b", 9.0)]
QUESTIONS = [("man", "woman", "king", "queen"), ("go", "went", "see", "saw")]


def lines(row_format, items=PAIRS, decimal="."):
    rows = [[str(cell).replace(".", decimal) for cell in item] for item in items]
    return "".join(row_format.format(*row, n=n) + "\n" for n, row in enumerate(rows))


def read(tmp_path, content, encoding="utf-8"):
    path = tmp_path / "mine.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return load_benchmark(path)


@pytest.mark.parametrize(
    "text",
    [
        lines("{}\t{}\t{}"),
        lines("  {}   {} {} "),
        lines("{} {} {}", decimal=","),
        lines("{}, {}, {}"),
        lines("{}\t\t{}\t{}"),
        lines("{}\t{}\t{}", PAIRS[:3]) + "a b 9\n",
        lines("{}\t{}\t{}").replace("\n", "\r"),
        lines("{}\t{}\t{}").replace("\n", "\r\n\r\n"),
        lines('"{}","{}","{}"', decimal=","),
        lines("{}-n {}-v {}"),
        lines("{2}\t{0}\t{1}"),
        "#WORD1:WORD2:Value:POS1:POS2\n" + lines("{}:{}:{}:n:v"),
        "Word 1,Word 2,Human (mean)\n" + lines("{},{},{}"),
        ",word1,word2,similarity\n" + lines("{n},{},{},{}"),
        "similarity,word1,word2,\n" + lines("{2},{0},{1},{n}"),
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\n" + lines("{}\t{}\tN\t{}\t1.5"),
        "Word1,Word2,1,2,Average Score\n" + lines("{},{},3,4,{}"),
        "sep=;\nMy own ratings;;\n;;\nWort 1;Wort 2;Wert\n"
        + lines("{};{};{}", decimal=",")
        + ";;\n",
        "Ratings of 2024\n" + lines(";{};{};{};;", decimal=","),
    ],
)
def test_rated_pairs_read_alike_however_they_are_laid_out(tmp_path, text):
    assert read(tmp_path, text).pairs == PAIRS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings_read_alike(tmp_path, encoding):
    assert read(tmp_path, lines("{};{};{}") * 5, encoding).pairs == PAIRS * 5


def test_a_compressed_file_reads_alike(tmp_path):
    assert read(tmp_path, gzip.compress(lines("{} {} {}").encode())).pairs == PAIRS


@pytest.mark.parametrize(
    ("text", "section"),
    [
        (lines("{} {} {} {}", QUESTIONS), "all"),
        (": mixed bag\n" + lines("{} {} {} {}", QUESTIONS), "mixed bag"),
        (": mixed;;;\n" + lines("{};{};{};{}", QUESTIONS), "mixed"),
        ("a,b,c,d\n" + lines("{},{},{},{}", QUESTIONS), "all"),
        (",type,word1,word2,word3,target\n" + lines("{n},JJ,{},{},{},{}", QUESTIONS), "JJ"),
        ("target,word3,word2,word1\n" + lines("{3},{2},{1},{0}", QUESTIONS), "all"),
        ("My questions\n" + lines("mixed\t{}\t{}\t{}\t{}", QUESTIONS), "mixed"),
    ],
)
def test_analogies_read_alike_however_they_are_laid_out(tmp_path, text, section):
    assert read(tmp_path, text).questions == [(section, *words) for words in QUESTIONS]


def test_numbers_and_names_of_several_words_may_be_words(tmp_path):
    text = "1848\trevolution\t8\nNew York\tcity\t7.5\ncat\t9\t1\ncat\tdog\t6\n"
    assert [pair[:2] for pair in read(tmp_path, text).pairs] == [
        ("1848", "revolution"),
        ("New York", "city"),
        ("cat", "9"),
        ("cat", "dog"),
    ]


def test_what_was_assumed_is_said(tmp_path):
    notes = read(tmp_path, "Title\nw1,w2,anna,ben\n" + lines("{},{},{},2.5")).notes
    assert "line 1" in notes[0]
    assert "column 3 (anna)" in notes[1]
    assert "line 1" in read(tmp_path, "cat,dog,n/a\n" + lines("{},{},{}")).notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines("{},{},{}") + "cat,dog,\n", "Line 5 .* two words and a rating.*'cat dog'"),
        (lines("{} {} {}") + "cat dog NaN\n", "Line 5"),
        (lines("{} {} {}") + "new york city 3\n", "Line 5"),
        ("cat,dog,6.7x\n" + lines("{},{},{}"), "Line 1"),
        (lines("{} {} {} {}", QUESTIONS) + "one two three\n", "Line 3 .* four words"),
        (lines("{},{},{}", decimal=","), "decimal comma"),
        ("w1,w2,score\n" + lines("{},{},{}", decimal=","), "decimal comma"),
        ("w1,w2,score\ncat,dog,n/a\n" + lines("{},{},{}"), "Line 2"),
        (": royal\nman woman king\n" + lines("{} {} {} {}", QUESTIONS), "Line 2"),
        ("type,word1,word2,word3\n" + lines("x,{},{},{}", QUESTIONS), "not a benchmark"),
        ("", "not a benchmark"),
        ("word1,word2,score\n", "not a benchmark"),
        ("the 0.1 0.2 0.3\nof 0.4 0.5 0.6\n", "not a benchmark"),
        ('{\n "flowers": ["aster", "clover"]\n}', "JSON.*WEAT"),
    ],
)
def test_a_doubtful_file_gets_a_message_and_no_score(tmp_path, text, message):
    with pytest.raises(WvtuiError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("form", TABLE_FORMS)
def test_pairs_and_analogies_read_alike_from_any_table(tmp_path, form):
    assert read(tmp_path, TABLE_FORMS[form](["w1", "w2", "score"], PAIRS)).pairs == PAIRS
    questions = read(tmp_path, TABLE_FORMS[form](list("abcd"), QUESTIONS)).questions
    assert [question[1:] for question in questions] == QUESTIONS


@pytest.mark.parametrize(
    "text",
    [
        "ID,Word 1,Word 2,PoS,Annotator 1,Annotator 2\n1,a,b,n,1,3\n2,c,d,n,6,5\n3,e,f,v,0,\n",
        "w1;w2;Score 1;Score 2;SD\na;b;1;3;9\nc;d;6;5;9\ne;f;NA;0;9\n",
        "w1,w2,anna,ben\na,b,1,3\nc,d,6,5\ne,f,0,0\n",
        "a b 1 3\nc d 6 5\ne f 0 0\n",
        "a b 1 3 2\nc d 6 5 5.5\ne f 0 0 0\n",
        "w1,w2,r1,r2,mean\na,b,1,1,2\nc,d,1,1,5.5\ne,f,1,1,0\n",
    ],
)
def test_raters_are_averaged_unless_their_mean_is_given(tmp_path, text):
    assert [pair.rating for pair in read(tmp_path, text).pairs] == [2, 5.5, 0]


def test_contexts_with_a_lone_quote_and_an_empty_last_row_lose_no_pair(tmp_path):
    row = '{n}\t{}\tn\t{}\tn\t" and so the {n} went on\tit was {n} or more\t{}'
    assert read(tmp_path, lines(row)).pairs == PAIRS
    assert read(tmp_path, ",word1,word2,sim\n" + lines("{n},{},{},{}") + "4,,,\n").pairs == PAIRS


PLURALS = {"cat": [1, 0, 0, 0], "cats": [1, 0, 0, 1], "car": [0, 1, 0, 0], "autos": [0, 1, 0, 1]}
PLURALS |= {"cars": [0, 1, 1, 1], "dog": [0, 0, 1, 0], "dogs": [0, 0, 1, 1]}


def test_any_of_an_answers_alternatives_is_right(tmp_path):
    text = "cat cats car cars/autos\ncat cats car xyzzy/autos\ncat cats car cars\ncat cats car x/y"
    model, benchmark = store_model(PLURALS), read(tmp_path, text)
    result = evaluate(model, benchmark)
    assert (result.correct, result.used, result.total) == (2, 3, 4)
    assert rank_models({"tiny": [model]}, [benchmark])[0].used == 3


def test_a_folder_of_pairs_makes_an_analogy_of_every_two(tmp_path):
    files = {"1/I01 [plural].txt": "cat\tcats\ndog\tdogs\ncar\tcars/autos\n", "metadata.json": "{}"}
    files["2/E01.txt"] = "paris france\nrome italy\n"
    for name, content in files.items():
        (tmp_path / "bats" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "bats" / name).write_text(content)
    benchmark = load_benchmark(tmp_path / "bats")
    assert benchmark.questions == read(tmp_path, zipped(files)).questions
    assert ("I01 [plural]", "car", "cars", "cat", "cats") in benchmark.questions
    sections = evaluate(store_model(PLURALS), benchmark).sections
    assert [(s.name, s.used, s.total) for s in sections] == [("I01 [plural]", 6, 6), ("E01", 0, 2)]


def test_a_huge_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(benchmark_files, "MAX_CHARACTERS", 1000)
    with pytest.raises(WvtuiError, match="over 1,000 characters"):
        read(tmp_path, "cat dog 1\n" * 200)


def test_an_unknown_name_lists_those_at_hand():
    with pytest.raises(WvtuiError, match="ws353, simlex999"):
        load_benchmark("ws535")


CELLS = st.sampled_from(["cat", "word1", "a", "", "1", "2,5", "-3.5", '"', "#", ": x", "²", "\0"])


@shared_workspace
@given(st.lists(st.lists(CELLS, max_size=6), max_size=6), st.sampled_from(" \t,;:"))
def test_any_text_gives_items_or_a_message(tmp_path, rows, separator):
    try:
        benchmark = read(tmp_path, "\n".join(separator.join(row) for row in rows))
    except WvtuiError as error:
        assert "mine.csv" in str(error)
    else:
        assert 0 < len(benchmark) <= len(rows) ** 2


@pytest.mark.parametrize(
    ("name", "count"), [("ws353", 353), ("simlex999", 999), ("google-analogies", 19_544)]
)
def test_the_bundled_sets_are_whole(name, count):
    benchmark = load_benchmark(name)
    assert (len(benchmark), benchmark.notes) == (count, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "count", "first"),
    [
        ("en/EN-MEN-TR-3k.txt", 3000, ("sun", "sunlight", 50)),
        ("en/EN-RW-STANFORD.txt", 2034, ("squishing", "squirt", 5.88)),
        ("en/EN-SIMLEX-999.txt", 999, ("old", "new", 1.58)),
        ("en/EN-WS-353-ALL.txt", 353, ("love", "sex", 6.77)),
        ("en/EN-WS-353-REL.txt", 252, ("computer", "keyboard", 7.62)),
        ("en/EN-WS-353-SIM.txt", 203, ("tiger", "cat", 7.35)),
        ("en/msr.csv", 8000, ("JJ_JJR", "good", "better", "rough", "rougher")),
        ("en/questions-phrases.txt", 3218, ("newspapers", "Albuquerque", "Albuquerque_Journal")),
        ("en/questions-words.txt", 19_544, ("capital-common-countries", "Athens", "Greece")),
        ("de/semantic_bm.questions", 540, ("all", "China", "Yuan", "Deutschland", "Euro")),
        ("de/simlex-german.txt", 999, ("alt", "neu", 0.076923077)),
        ("de/wordsim353-german.txt", 350, ("Liebe", "Sex", 8.46)),
        ("de/wortpaare350.gold.pos.txt", 350, ("Absage", "ablehnen", 3.5)),
    ],
)
def test_published_files_read_as_they_are(file, count, first):
    benchmark = load_benchmark(real_data(f"benchmarks/{file}"))
    items = getattr(benchmark, "pairs", None) or benchmark.questions
    assert (len(items), items[0][: len(first)], benchmark.notes) == (count, first, [])


@pytest.mark.slow
def test_bats_is_whole():
    questions = load_benchmark(real_data("benchmarks/en/bats")).questions
    assert (len(questions), len({question.section for question in questions})) == (98_000, 40)
