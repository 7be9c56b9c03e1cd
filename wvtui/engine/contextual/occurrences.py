"""Where a word occurs, and how alike a transformer finds those uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.common.limits import MAX_TOKEN_CHARACTERS
from wvtui.engine.common.progress import Progress
from wvtui.engine.contextual.passages import (
    Passage,
    corpus_lines,
    sample,
    sentences,
    tidy,
    word_pattern,
)
from wvtui.engine.contextual.transformer_options import MAX_OCCURRENCES, ContextOptions
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import refuse_long
from wvtui.engine.storage.records import Record

_REACH = 150
"""The characters on either side that are kept of a corpus's long sentence."""


@dataclass(frozen=True)
class Occurrence:
    sentence: str
    start: int
    end: int
    pieces: list[str]

    def excerpt(self, width: int) -> tuple[str, str, str]:
        """The text before the word, the word, and the text after it, in `width` characters."""
        text = self.sentence
        before, word, after = text[: self.start], text[self.start : self.end], text[self.end :]
        room = max(width - len(word), 4)
        left = min(len(before), max(room // 2, room - len(after)))
        if left < len(before):
            before = "…" + before[len(before) - left + 1 :]
        if room - left < len(after):
            after = after[: room - left - 1] + "…"
        return before, word, after


@dataclass(frozen=True)
class Uses:
    word: str
    occurrences: list[Occurrence]
    by_layer: list[list[list[float]]]
    """For each layer, the cosine of each occurrence with each."""
    baselines: list[float]
    """For each layer, the mean cosine of unrelated words."""
    layer: int
    """The one that was asked for, or else the default."""
    is_causal: bool
    notices: list[str]

    @classmethod
    def from_record(cls, record: Record) -> Self:
        rebuilt: Record = {"occurrences": [Occurrence(**one) for one in record["occurrences"]]}
        return cls(**record | rebuilt)


def checked_word(word: str) -> str:
    if not (word := tidy(word)) or len(word) > MAX_TOKEN_CHARACTERS:
        raise UsageError(f"Name a word, of up to {MAX_TOKEN_CHARACTERS} characters.")
    return word


def typed_passages(word: str, texts: Sequence[str]) -> list[Passage]:
    for text in texts:
        refuse_long(text)
    passages = marked(word, [tidy(text) for text in texts])
    for passage in passages:
        if not passage.spans:
            beginning = f"{passage.text[:60]}…" if len(passage.text) > 60 else passage.text
            raise WvtuiError(f"'{word}' is not in '{beginning}'. It must stand as a whole word.")
    if sum(len(passage.spans) for passage in passages) > MAX_OCCURRENCES:
        raise WvtuiError(f"'{word}' occurs over {MAX_OCCURRENCES} times. Give fewer sentences.")
    return passages


def drawn_sentences(
    word: str,
    paths: Sequence[Path],
    text: TextOptions,
    options: ContextOptions,
    progress: Progress,
    notices: list[str] | None = None,
) -> list[str]:
    pattern = word_pattern(word)

    def candidates() -> Iterator[str]:
        for line in filter(pattern.search, corpus_lines(paths, text, progress, notices)):
            for sentence in sentences(line):
                end = 0
                while match := pattern.search(sentence, end):
                    start, end = max(match.start() - _REACH, 0), match.end() + _REACH
                    start = sentence.find(" ", start, match.start()) + 1 or start if start else 0
                    if end < len(sentence):
                        end = max(sentence.rfind(" ", match.end(), end), match.end())
                    yield sentence[start:end]

    if not (drawn := sample(candidates(), options.draw, options.seed)):
        others = " or the files after it" if len(paths) > 1 else ""
        raise WvtuiError(f"'{word}' does not occur in {paths[0].name}{others}.")
    return drawn


def marked(word: str, texts: Sequence[str]) -> list[Passage]:
    pattern = word_pattern(word)
    return [Passage(text, [match.span() for match in pattern.finditer(text)]) for text in texts]
