"""Text to id stream beside gensim's vocabulary scan, and what builds on the stream.

python -m benchmarks.reading wiki17.txt
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import measure
from benchmarks.reporting import WVTUI, Report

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

    import wvtui.engine.corpus.stream_writer  # noqa: F401 (loads the kernels)
    from wvtui.engine.corpus.preparing import prepare_stream
    from wvtui.engine.corpus.text_options import TextOptions

    began = time.perf_counter()
    stream = prepare_stream([corpus], TextOptions(tokenizer=reader))
    seconds = time.perf_counter() - began
    return {"seconds": seconds, "tokens": stream.tokens, "words": stream.words_kept(MIN_COUNT)}


def compare_readers(report: Report, corpus: str, repeats: int) -> None:
    runs = {"whitespace": [], "words": [], "gensim": []}
    for _ in range(repeats):
        for reader, measured in runs.items():
            with tempfile.TemporaryDirectory() as home:
                command = [sys.executable, "-m", __spec__.name, corpus, "--reader", reader]
                measured.append(measure(command, env=os.environ | {"WVTUI_HOME": home}))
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
    parser.add_argument("corpus", help="a plain text file")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--reader", help="time only this one, and print JSON")
    arguments = parser.parse_args()
    if arguments.reader:
        print(json.dumps(time_reading(arguments.corpus, arguments.reader)))
        return
    report = Report()
    compare_readers(report, arguments.corpus, arguments.repeats)
    small_files(report, arguments.corpus, arguments.repeats)
    follow_up(report, arguments.corpus)
    report.finish()


if __name__ == "__main__":
    main()
