"""Whatever the number of workers, a corpus gives the same stream or the same error."""

import bz2
import csv
import gzip
import io
import itertools
import json
import lzma
import random
import shutil
import threading

import pytest

from tests.engine.corpus.streams import as_text, units, zipf_lines
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus import blocks, document_writer, encoder, preparing, ranking, reading
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.readers import table_lines
from wvtui.engine.corpus.readers.base import RowRun
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io import decoding
from wvtui.engine.jobs import workers

WORDS = [
    "Rot,",
    "grün",
    "l'eau",
    "a-b",
    "…",
    "x" * 201,
    "😀",
    "слово",
    "cafÃ©",
    "\n",
    "\n\n",
    " \n",
]


@pytest.fixture(autouse=True)
def many_small_tasks(monkeypatch):
    monkeypatch.setattr(preparing, "permitted_cpus", lambda: 16)
    monkeypatch.setattr(preparing, "permitted_memory", lambda: 10**11)
    monkeypatch.setattr(blocks, "BLOCK", 700)
    monkeypatch.setattr(encoder, "BATCH_BYTES", 2000)
    monkeypatch.setattr(ranking, "_BLOCK", 1000)
    monkeypatch.setattr(decoding, "_PIECE", 1500)
    monkeypatch.setattr(table_lines, "PIECE_BYTES", 4000)
    monkeypatch.setattr(table_lines, "FIRST_BYTES", 0)


@pytest.fixture
def in_processes(monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_WITHOUT_PROCESSES", 0)


def stored(path, threads, **options):
    """The bytes of each file of the stream, or else the error."""
    try:
        folder = prepare_stream([path], TextOptions(**options), threads=threads).folder
    except WvtuiError as error:
        return str(error)
    files = {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*.*")}
    shutil.rmtree(folder)
    return files


def prose(seed, lines=1500):
    generator = random.Random(seed)
    found = zipf_lines(lines, 3000, seed)
    return as_text([*line, generator.choice(WORDS)] for line in found)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"unit": "paragraph"},
        {"unit": "file", "tokenizer": "whitespace"},
        {"max_tokens": 3000},
        {"stop_words": "w0,w1,rot", "phrases": True},
    ],
    ids=str,
)
def test_a_text_gives_the_same_stream(write, in_processes, monkeypatch, options):
    monkeypatch.setattr(encoder, "MOST_POOL_BYTES", 3000)
    path = write(prose(1))
    alone = stored(path, 1, **options)
    assert "ids.npy" in alone
    assert stored(path, 2, **options) == stored(path, 7, **options) == alone


@pytest.fixture
def folder(write, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_SMALL_BYTES", 3000)
    monkeypatch.setattr(reading, "_BATCH_FILES", 3)
    monkeypatch.setattr(reading, "_WHOLE_BYTES", 20_000)
    monkeypatch.setattr(reading, "_UNPACKED_BYTES", 30_000)
    packings = itertools.cycle([bytes, gzip.compress, bz2.compress, lzma.compress])
    for number, lines in enumerate([3, 40, 200, 1, 900, 20, 20, 900, 0, 300, 5] * 2):
        write(next(packings)(prose(number, lines).encode()), f"all/{number:02}.txt")
    write("Die Straße führt über die schöne Brücke.\n".encode("cp1252") * 9, "all/03-old.txt")
    write("<html><body><p>One page</p><p>of two parts</p></body></html>", "all/07.html")
    write(b"%PDF-1.4", "all/09.pdf")
    write("1\tthe first one\n2\tand the second\n3\tthe third\n", "all/12-numbered.txt")
    return tmp_path / "all"


@pytest.mark.parametrize("options", [{}, {"unit": "file"}, {"encoding": "utf-8"}], ids=str)
def test_a_mixed_folder_gives_the_same_stream(folder, in_processes, options):
    alone = stored(folder, 1, **options)
    assert b"09.pdf" in alone["stream.json"]
    assert stored(folder, 3, **options) == alone


@pytest.mark.parametrize("packing", ["zip", "gztar"])
def test_an_archive_gives_the_same_stream(folder, tmp_path, packing):
    path = shutil.make_archive(tmp_path / "packed", packing, folder)
    alone = stored(path, 1)
    assert "ids.npy" in alone
    assert stored(path, 5) == alone


def test_the_first_damaged_file_is_the_one_named(folder, write, in_processes):
    for name in ("05-cut.txt", "06-cut.txt"):
        write(gzip.compress(prose(1, 700).encode())[:-100], f"all/{name}")
    assert "05-cut.txt is cut off" in stored(folder, 1)
    assert stored(folder, 4) == stored(folder, 1)


CELLS = [
    *("", " ", "NA", "text", "\u00a0padded\u3000", 'a "quote"', "a,b;c|d\te", "back\\slash", "é😀"),
    *("two\nlines", "rows\n7,like,this\n8,and,this\n", "blank\n\nline", "\n\ufeffmark", "y " * 400),
]
LINES = ["", " ", ",,", "id,tag,text", "1,short", '2,5" disk,x', '3, "spaced",x', "\ufeff4,a,b"]
LINES += ['5,a,"R \\"escapes\\""', "6,a,b,", '"",a,no id']


def table(seed, separator, **dialect):
    generator, file = random.Random(seed), io.StringIO()
    writer = csv.writer(file, delimiter=separator, **dialect)
    writer.writerow(["id", "tag", "text"])
    for number, line in enumerate(zipf_lines(3000, 300, seed)):
        row = [number, generator.choice("abc"), " ".join(line)]
        if number > 900 and generator.random() < 0.1:
            row[generator.randrange(3)] = generator.choice(CELLS)
        writer.writerow(row)
        if number > 900 and generator.random() < 0.02:
            file.write(generator.choice(LINES).replace(",", separator) + "\n")
    return file.getvalue()


VALUES = ["0", "-0", "-12", "1.50", "2e3", "NaN", "true", "false", "null", "{}", "[]", "1" * 120]
VALUES += ['["a b", [1.0, "]"]]', '[{"c": 1}]', '{"b": 2}', '{"b": {"c": {"d": {"e": 1}}}}']
VALUES += ['"\\u0000 \\/\\b\\t"', '"\\ud83d alone"', '"\\u00A0\\uD83D\\ude00\\u20ac"', '"raw\ttab"']
RECORDS = ["", " ", '\ufeff{"text": "marked"}', '{"text": "once", "text": "twice"}']
RECORDS += ['{ "text" : "wide" , "a" : { "b" : 1 } } ', '{"t\\u0065xt": "escaped", "a.b": 3}']
RECORDS += ['{"text": "x", "a": {"b": 1}, "a": {}}', '{"text": ["token", "list"]}', '{"text": 7}']


def records(seed):
    generator, lines = random.Random(seed), []
    for number, line in enumerate(zipf_lines(3000, 300, seed)):
        record = {"id": number, "text": " ".join(line), "a": {"b": "c"}}
        if generator.random() < 0.1:
            record[generator.choice(["id", "text", f"new{number // 900}"])] = generator.choice(
                CELLS
            )
        lines.append(json.dumps(record, ensure_ascii=bool(number % 2)))
        if generator.random() < 0.1:
            lines[-1] = f'{lines[-1][:-1]}, "other": {generator.choice(VALUES)}}}'
        if number > 900 and generator.random() < 0.02:
            lines.append(generator.choice(RECORDS))
    return "\n".join(lines) + "\n"


def one_column(seed):
    file = io.StringIO()
    rows = csv.reader(io.StringIO(table(seed, ";")), delimiter=";")
    csv.writer(file).writerows(row[2:3] for row in rows)
    return file.getvalue().replace("\r\ntext\r\n", "\r\n")


@pytest.fixture
def compare(monkeypatch):
    """Reads a table row by row, and then in runs. Gives the outcome, and the rows in runs."""

    def both_ways(path, **options):
        with monkeypatch.context() as patch:
            patch.setattr("wvtui.engine.corpus.readers.document_table.TableLines", lambda *_: None)
            expected = stored(path, 1, text_field="text", **options)
        counted = []

        def spy(*arguments):
            for document in reading.read_documents(*arguments):
                counted.append(document.count if isinstance(document, RowRun) else 0)
                yield document

        monkeypatch.setattr("wvtui.engine.corpus.stream_writer.read_documents", spy)
        assert stored(path, 1, text_field="text", **options) == expected
        assert stored(path, 5, text_field="text", **options) == expected
        return expected, sum(counted) // 2

    return both_ways


TABLES = {
    "a.csv": lambda: table(1, ","),
    "windows.csv": lambda: table(2, ";", lineterminator="\r\r\n").encode("utf-16"),
    "quoted.csv.gz": lambda: gzip.compress(table(3, ",", quoting=csv.QUOTE_ALL).encode()),
    "a.tsv": lambda: table(4, "\t", lineterminator="\n").rstrip("\n"),
    "quoted.tsv": lambda: table(5, "\t", quoting=csv.QUOTE_ALL),
    "a.jsonl": lambda: records(6),
    "windows.jsonl": lambda: records(7).replace("\n", "\r\n").rstrip().encode("utf-8-sig"),
}


@pytest.mark.parametrize("options", [{}, {"id_field": "id"}], ids=str)
@pytest.mark.parametrize("name", TABLES)
def test_a_table_in_runs_is_the_table_row_by_row(write, compare, name, options):
    stream, in_runs = compare(write(TABLES[name](), name), **options)
    assert "documents/field-1.npy" in stream
    assert in_runs > 1000


def test_a_single_column_in_runs_is_the_same_too(write, compare):
    stream, in_runs = compare(write(one_column(1), "a.csv"))
    assert "ids.npy" in stream
    assert in_runs > 1000


def test_the_sample_for_misread_words_ends_at_the_same_row(write, compare, monkeypatch):
    monkeypatch.setattr(encoder, "_FOREIGN_CHUNKS", 2000)
    rows = (
        f"{n},größe{n} {'x' * (n % 9)} {f'cafÃ©{n}' if n % 4 == 0 else ''}" for n in range(3000)
    )
    stream, _ = compare(write("\n".join(["id,text", *rows]), "a.csv"))
    assert 400 <= int(json.loads(stream["stream.json"])["notices"][0].split()[0]) < 420


@pytest.mark.parametrize(
    "fault",
    [
        *("1,a,b,c", '1,a,"open" end', '{"text": "a"} x', '{"id": 1}', '{"text": "a",}', "[1]"),
        *('{"text": "a", "id": 01}', '{"text": "a", "other": [1 2]}', '{"text": "\\x"}'),
    ],
)
def test_a_late_fault_is_named_with_its_line(write, compare, fault):
    name, before = ("a.csv", table(1, ",")) if fault[0] == "1" else ("a.jsonl", records(1))
    after = before.splitlines(keepends=True)[1:800]
    error, in_runs = compare(write("".join([before, fault, "\n", *after]), name))
    assert f"line {before.count(chr(10)) + 1} of" in error.lower()
    assert in_runs > 1000


@pytest.mark.parametrize("again", [0, 1])
def test_a_value_counts_once_however_far_apart_it_repeats(read, monkeypatch, again):
    monkeypatch.setattr(document_writer, "_BLOCK", 50)
    rows = [f'{n},"a\n{n}",{n % 3 or ""},word' for n in [*range(200), *range(again)]]
    stream = read("\n".join(["id,a,b,text", *rows]), "a.csv", text_field="text", id_field="id")
    assert [field["distinct"] for field in stream.about["fields"]] == [200, 2]
    assert stream.notices == ["1 document(s) have the same id as an earlier one."][:again]


def test_rows_of_several_tables_are_named_by_their_files(write, tmp_path, compare):
    for seed in (1, 2):
        write(table(seed, ","), f"all/{seed}%.csv")
    stream, _ = compare(tmp_path / "all")
    assert b"\x002%.csv:2500\0" in stream["documents/ids.npy"]


def test_units_span_the_tasks_of_many_workers(write):
    lines = [line * 90 for line in zipf_lines(60, 500, seed=1)]
    text = "\n\n".join("\n".join(line) for line in lines)
    assert units(prepare_stream([write(text)], TextOptions(unit="paragraph"), threads=9)) == lines


@pytest.mark.parametrize("threads", [2, 6])
def test_cancelling_leaves_no_file_and_no_thread(
    write, workspace, in_processes, monkeypatch, threads
):
    monkeypatch.setattr(preparing, "_LARGE_BYTES", 0)
    before = set(threading.enumerate())
    for last in ("reading", "counting"):

        def cancel(phase, done, last=last):
            if phase == last and done:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            prepare_stream([write(prose(1))], TextOptions(), cancel, threads=threads)
        assert not list((workspace / "cache" / "corpora").iterdir())
        assert set(threading.enumerate()) <= before


def test_a_large_text_is_hashed_while_it_is_read_and_a_copy_is_given_up(write, monkeypatch):
    expected = stored(path := write(prose(1)), 1)
    monkeypatch.setattr(preparing, "_LARGE_BYTES", 0)
    assert stored(path, 2) == expected
    first = prepare_stream([path], TextOptions(), threads=2)

    def endless(folder, files, options, content, notices, progress, workers):
        content()
        progress("reading", 0)
        pytest.fail("read on")

    monkeypatch.setattr("wvtui.engine.corpus.stream_writer.write_stream", endless)
    assert prepare_stream([write(prose(1))], TextOptions(), threads=2).key == first.key
    assert list(first.folder.parent.iterdir()) == [first.folder]


@pytest.mark.parametrize(
    ("threads", "variable", "cores"), [(None, "", 16), (None, "3", 3), (5, "3", 5), (99, "", 16)]
)
def test_the_cores_are_those_asked_for_and_permitted(write, monkeypatch, threads, variable, cores):
    counts = []
    monkeypatch.setenv("WVTUI_THREADS", variable)
    monkeypatch.setattr(preparing, "Workers", lambda n: counts.append(n) or workers.Workers(n))
    prepare_stream([write("one two")], TextOptions(), threads=threads)
    monkeypatch.setattr(preparing, "permitted_memory", lambda: 700_000_000)
    prepare_stream([write("three")], TextOptions(), threads=threads)
    assert counts == [cores, 2]
