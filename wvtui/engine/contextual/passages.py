"""Text as a transformer wants it, with its capitals and punctuation, and where its words are."""

import hashlib
import heapq
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import regex

from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.blocks import blocks_of
from wvtui.engine.corpus.conditions import parse_conditions
from wvtui.engine.corpus.files import files_in
from wvtui.engine.corpus.readers.base import Document, ReadingLog
from wvtui.engine.corpus.reading import read_documents
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import GIVEN, Tokenizer
from wvtui.engine.storage.vocabulary import fold

Span = tuple[int, int]

_LONGEST_LINE = 1 << 16
_BLANK_LINE = re.compile(r"\n\s*\n")
# Two small letters before the stop keep `Mr. Darcy`, `J. Smith` and `3. Mai` whole.
_SENTENCE_END = regex.compile(r"(?<=(?:[\p{Ll}\p{Lo}]{2}\.|[!?।])[\"'”’“»«)]?) (?!\p{Ll})")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_SURROGATES = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Passage:
    text: str
    spans: list[Span]


def tidy(text: str) -> str:
    """In one line and one spelling, and without stray bytes, which tokenisers refuse."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _SURROGATES.sub("\ufffd", text).replace("\u00ad", ""))
    return " ".join(text.split())


def word_pattern(word: str) -> regex.Pattern[str]:
    """Finds the whole word in any letter case, also in `bank's`, and `new_york` as two words."""
    parts = [regex.escape(part) for part in re.split("[ _]+", word.replace("’", "'")) if part]
    spelled = "[ _]".join(parts or [regex.escape(word)]).replace("'", "['’]")
    return regex.compile(rf"(?V1i-f)(?<!{_LETTER}){spelled}(?!{_LETTER})")


def word_spans(text: str, tokenize: Tokenizer) -> Iterator[tuple[str, Span]]:
    """The tokens that training would see, each with its place."""
    for chunk in re.finditer(r"\S+", text):
        folded, at = fold(chunk[0]), 0
        for token in tokenize(chunk[0]):
            found = folded.find(fold(token), at) if len(folded) == len(chunk[0]) else -1
            if found < 0:  # the tokeniser has respelled it, as it does a ligature
                yield token, chunk.span()
            else:
                at = found + len(token)
                yield token, (chunk.start() + found, chunk.start() + at)


def corpus_lines(
    paths: Sequence[Path],
    options: TextOptions,
    progress: Progress,
    notices: list[str] | None = None,
) -> Iterator[str]:
    """Lines or, of hard-wrapped text, paragraphs. `notices` gets what the reading met."""
    # A transformer wants sentences as they were written, and no lemmas.
    options = replace(options, lemmas=False, unit=options.unit.replace("file", "paragraph"))
    log, left = ReadingLog(options), options.max_tokens
    with closing(read_documents(files_in(paths), options, log, progress)) as documents:
        for line in (line for one in _chosen(documents, options) for line in _lines(one, log)):
            if left is not None:
                words = line.split()[:left]
                line, left = " ".join(words), left - len(words)
            yield tidy(line.replace(GIVEN, ""))
            if left == 0:
                break
    if notices is not None:
        log.wrapped.clear()  # wrapped lines were joined
        notices += log.notices()


def _chosen(documents: Iterable[Document], options: TextOptions) -> Iterator[Document]:
    conditions = parse_conditions(options.where)
    for document in documents:
        fields = {"id": document.id, options.id_field or "id": document.id, **document.fields}
        values = {fold(name): value for name, value in fields.items()}
        if all(one.holds(values.get(fold(one.field), "")) for one in conditions):
            yield document


def _lines(document: Document, log: ReadingLog) -> Iterator[str]:
    """An endless line comes in parts."""
    rest, is_wrapped = "", not document.row and (log.hard_wrapped or log.unit != "line")
    for block in blocks_of([document], "line"):
        text = rest + block.text.decode()
        lines = _BLANK_LINE.split(text) if is_wrapped else text.split("\n")
        rest = lines.pop() if len(lines[-1]) < _LONGEST_LINE else ""
        yield from lines
    yield rest


def sentences(line: str) -> list[str]:
    return _SENTENCE_END.split(line)


def sample(texts: Iterable[str], size: int, seed: int) -> list[str]:
    """Different texts, drawn evenly from all and shuffled, in memory for twice as many."""

    def lot(text: str) -> bytes:
        return hashlib.blake2b(f"{seed} {text}".encode(), digest_size=8).digest()

    drawn: dict[bytes, str] = {}
    for text in texts:
        drawn[lot(text)] = text
        if len(drawn) > 2 * size:
            drawn = dict(heapq.nsmallest(size, drawn.items()))
    return [text for _, text in heapq.nsmallest(size, drawn.items())]
