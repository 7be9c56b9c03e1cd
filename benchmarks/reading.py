"""Text to id stream beside gensim's vocabulary scan, and what builds on the stream.

python -m benchmarks.reading wiki17.txt --prose en-novels.txt.gz de-bundestag.txt.gz
"""

import argparse
import hashlib
import json
import os
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.measuring import Measured, measure
from benchmarks.prose import write_prose
from benchmarks.reporting import WVTUI, Report
from wvtui.engine.common.resources import permitted_cpus

MIN_COUNT = 5
SMALL_FILES = 100_000


def time_reading(corpus: str, reader: str) -> dict:
    """One reader in this process, from after its imports to the vocabulary."""
    if reader == "gensim":
        from gensim.models import Word2Vec

        model = Word2Vec(min_count=MIN_COUNT)
        began = time.perf_counter()
        tokens, _ = model.scan_vocab(corpus_file=corpus)
        seconds = time.perf_counter() - began
        words = sum(count >= MIN_COUNT for count in model.raw_vocab.values())
        return {"seconds": seconds, "tokens": tokens, "words": words}

    import chardet  # noqa: F401

    import wvtui.engine.corpus.stream_writer
    from wvtui.engine.corpus.preparing import prepare_stream
    from wvtui.engine.corpus.text_options import TextOptions

    if field := "text" if corpus.endswith((".csv", ".jsonl")) else None:
        import wvtui.engine.corpus.readers.regular_rows  # noqa: F401 (loads the kernels)

    began = time.perf_counter()
    stream = prepare_stream([corpus], TextOptions(tokenizer=reader, text_field=field))
    seconds = time.perf_counter() - began
    ids = hashlib.sha256(stream.ids).hexdigest()
    words = stream.words_kept(MIN_COUNT)
    return {"seconds": seconds, "tokens": stream.tokens, "words": words, "ids": ids}


def read_once(corpus: str | Path, reader: str, cores: int | None = None) -> Measured:
    """In a new process and an empty workspace. With `cores`, it can run on only so many."""
    chosen = sorted(os.sched_getaffinity(0))[:cores] if cores else None
    with tempfile.TemporaryDirectory() as home:
        return measure(
            [sys.executable, "-m", __spec__.name, corpus, "--reader", reader],
            env=os.environ | {"WVTUI_HOME": home},
            preexec_fn=chosen and partial(os.sched_setaffinity, 0, chosen),
        )


def large_prose(report: Report, texts: list[str], megabytes: int, repeats: int) -> None:
    """The default tokeniser on raw prose. gensim only splits at blanks, and is timed once."""
    cases = {"one": ("txt", 1), "two": ("txt", 2), "CSV": ("csv", 2), "JSON Lines": ("jsonl", 2)}
    if permitted_cpus() > 2:
        cases["all"] = ("txt", None)
    with tempfile.TemporaryDirectory() as folder:
        paths = write_prose(texts, megabytes * 10**6, Path(folder))
        runs = {name: [] for name in cases}
        for _ in range(repeats):
            for name, (kind, cores) in cases.items():
                runs[name].append(read_once(paths[kind], "words", cores))
        theirs = read_once(paths["txt"], "gensim")
    seconds = {n: statistics.median(run.json()["seconds"] for run in runs[n]) for n in runs}
    prose, first = f"{megabytes:,} MB of prose", runs["two"][0]
    report.note(f"tokens in {prose}", *(f"{run.json()['tokens']:,}" for run in (first, theirs)))
    report.speed(f"{prose} on two cores, and on one", seconds["two"], seconds["one"], 1.7)
    report.speed("on two cores, and gensim's scan", seconds["two"], theirs.json()["seconds"], 5)
    for name in ("CSV", "JSON Lines"):
        what = f"as {name} ({seconds[name]:.3g} s), against plain text"
        report.at_most(what, seconds[name] / seconds["two"], 1.5)
    if "all" in seconds:
        report.note(f"on {permitted_cpus()} cores", f"{seconds['all']:.3g} s")
    report.note("memory", *(f"{run.peak_anonymous_bytes / 1e6:.0f} MB" for run in (first, theirs)))
    streams = {run.json()["ids"] for measured in runs.values() for run in measured}
    report.at_most("different id streams among them", len(streams), 1)


def compare_readers(report: Report, corpus: str, repeats: int) -> None:
    runs = {"whitespace": [], "words": [], "gensim": []}
    for _ in range(repeats):
        for reader, measured in runs.items():
            measured.append(read_once(corpus, reader))
    ours, theirs = runs["whitespace"][0].json(), runs["gensim"][0].json()
    for count in ("tokens", "words"):
        report.note(count, f"{ours[count]:,}", f"{theirs[count]:,}")
        report.at_most(f"difference in {count}", abs(ours[count] - theirs[count]), 0)
    seconds = {
        name: statistics.median(run.json()["seconds"] for run in runs[name]) for name in runs
    }
    report.speed("text to id stream", seconds["whitespace"], seconds["gensim"], 4)
    report.note("the same with the words tokeniser", f"{seconds['words']:.3g} s")
    whole = [
        statistics.median(run.seconds for run in runs[name]) for name in ("whitespace", "gensim")
    ]
    report.note("with start and imports", *(f"{value:.3g} s" for value in whole))


def small_files(report: Report, corpus: str, repeats: int) -> None:
    """The whole `stats` command on the corpus cut into many files, and on the corpus itself."""
    words = Path(corpus).read_bytes().split(b" ")
    with tempfile.TemporaryDirectory(dir=Path(corpus).parent) as folder:
        for number in range(SMALL_FILES):
            part = words[
                number * len(words) // SMALL_FILES : (number + 1) * len(words) // SMALL_FILES
            ]
            Path(folder, f"{number:06}.txt").write_bytes(b" ".join(part))
        del words
        runs = {folder: [], corpus: []}
        for _ in range(repeats):
            for text, measured in runs.items():
                with tempfile.TemporaryDirectory() as home:
                    command = [*WVTUI, "stats", text, "--json"]
                    measured.append(measure(command, env=os.environ | {"WVTUI_HOME": home}))
    many, one = (statistics.median(run.seconds for run in runs[text]) for text in runs)
    report.note(f"stats on {SMALL_FILES:,} files, and on one", f"{many:.3g} s", f"{one:.3g} s")
    report.at_most("their ratio", many / one, 10)
    tokens = [measured[0].json()["tokens"] for measured in runs.values()]
    report.at_most("difference in their tokens", abs(tokens[0] - tokens[1]), 0)


def follow_up(report: Report, corpus: str) -> None:
    """Whole commands, one after the other in one workspace."""
    commands = {
        "stats": ["stats", corpus],
        "stats --phrases, from the cached stream": ["stats", corpus, "--phrases"],
        "ngram, counting order 3": ["ngram", corpus, "the history of"],
        "ngram --order 5, counting": ["ngram", corpus, "the history of", "--order", 5],
        "ngram --order 5, cached": ["ngram", corpus, "the history of", "--order", 5],
    }
    with tempfile.TemporaryDirectory() as home:
        for what, arguments in commands.items():
            before = _bytes_in(Path(home))
            run = measure([*WVTUI, *arguments], env=os.environ | {"WVTUI_HOME": home})
            memory, disk = run.peak_anonymous_bytes / 1e6, (_bytes_in(Path(home)) - before) / 1e6
            report.note(
                what, f"{run.seconds:.3g} s, {memory:.0f} MB of memory, {disk:.0f} MB of disk"
            )


def _bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", help="a plain text file")
    parser.add_argument("--prose", nargs="+", help="raw texts, of which a large one is made")
    parser.add_argument("--megabytes", type=int, default=1000, help="the size of that")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--reader", help="time only this one, and print JSON")
    arguments = parser.parse_args()
    if arguments.reader:
        print(json.dumps(time_reading(arguments.corpus, arguments.reader)))
        return
    if not (arguments.corpus or arguments.prose):
        parser.error("name a corpus, or --prose")
    report = Report()
    if arguments.corpus:
        compare_readers(report, arguments.corpus, arguments.repeats)
        small_files(report, arguments.corpus, arguments.repeats)
        follow_up(report, arguments.corpus)
    if arguments.prose:
        large_prose(report, arguments.prose, arguments.megabytes, arguments.repeats)
    report.finish()


if __name__ == "__main__":
    main()
