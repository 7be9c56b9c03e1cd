"""Few passages of a corpus, in which each of its frequent words occurs often enough."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from wvtui.engine.contextual.options import DistillOptions
from wvtui.engine.contextual.passages import Passage, sample, sentences, word_spans
from wvtui.engine.corpus.tokenizer import Tokenizer
from wvtui.engine.workspace.progress import Progress

_PASSAGE_WORDS = 24
_POOL = 200_000
_POOL_FOR_EACH_CONTEXT, _LARGEST_POOL = 4, 5_000_000


def choose_passages(
    lines: Iterable[str],
    rows: Mapping[str, int],
    tokenize: Tokenizer,
    options: DistillOptions,
    progress: Progress,
) -> tuple[list[Passage], list[list[int]]]:
    """At most `contexts` passages for each word, and for each passage the rows of its spans.

    They come from all over the corpus: its first pages would give a word only one topic.
    """
    size = min(max(_POOL, _POOL_FOR_EACH_CONTEXT * len(rows) * options.contexts), _LARGEST_POOL)
    pool = sample(_short_passages(lines), size, options.seed)
    seen: Counter[str] = Counter()
    passages, passage_rows = [], []
    for number, text in enumerate(pool):
        progress("choosing sentences", number / len(pool))
        if any(word in rows and seen[word] < options.contexts for word in tokenize(text)):
            found = [(word, span) for word, span in word_spans(text, tokenize) if word in rows]
            seen.update({word for word, _ in found})
            passages.append(Passage(text, [span for _, span in found]))
            passage_rows.append([rows[word] for word, _ in found])
    return passages, passage_rows


def _short_passages(lines: Iterable[str]) -> Iterator[str]:
    """Sentences, of which a long one comes in equal parts."""
    for line in filter(None, lines):
        for sentence in sentences(line):
            words = sentence.split()
            length = math.ceil(len(words) / math.ceil(len(words) / _PASSAGE_WORDS))
            yield from (" ".join(words[at : at + length]) for at in range(0, len(words), length))
