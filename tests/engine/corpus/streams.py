"""Streams, made and read back plainly."""

import random
from itertools import groupby

from hypothesis import HealthCheck, settings

from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.corpus.text_options import TextOptions

# Streams are cached by content, so the examples of one test can share a workspace.
shared_workspace = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def stream_of(*corpus, **options):
    return prepare_stream(corpus, TextOptions(**options))


def units(stream):
    """The stream's lines, paragraphs or files, each as a list of words."""
    words, ids = stream.words.between(0, len(stream.words)), stream.ids.tolist()
    assert ids[-1] == BREAK
    runs = groupby(ids, lambda number: number == BREAK)
    found = [[words[number] for number in run] for is_break, run in runs if not is_break]
    assert len(found) == ids.count(BREAK) == stream.lines
    return found


def zipf_lines(count, words, seed, longest=9):
    """Random lines in which a few words are frequent and many are rare."""
    generator = random.Random(seed)
    vocabulary = [f"w{number}" for number in range(words)]
    weights = [rank**-1.3 for rank in range(1, words + 1)]
    lengths = [generator.randint(1, longest) for _ in range(count)]
    return [generator.choices(vocabulary, weights, k=length) for length in lengths]


def as_text(lines):
    return "".join(" ".join(line) + "\n" for line in lines)
