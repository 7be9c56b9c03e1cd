"""Text as a transformer wants it, with its capitals and punctuation, and where its words are."""

import hashlib
import heapq
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from wvtui.engine.corpus.files import files_in
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.reading import END_OF_FILE, Findings, read_blocks
from wvtui.engine.corpus.tokenizer import Tokenizer
from wvtui.engine.workspace.progress import Progress
from wvtui.engine.workspace.words import fold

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


def corpus_lines(paths: Sequence[Path], options: TextOptions, progress: Progress) -> Iterator[str]:
    """Lines or, of hard-wrapped text, paragraphs. An endless line comes in parts."""
    findings, rest, left = Findings(), "", options.max_tokens
    for block in read_blocks(files_in(paths), options, findings, progress):
        text, is_wrapped = rest + block, options.unit != "line" or findings.hard_wrapped
        lines = _BLANK_LINE.split(text) if is_wrapped else text.split("\n")
        rest = lines.pop() if block != END_OF_FILE and len(lines[-1]) < _LONGEST_LINE else ""
        for line in lines:
            if left is not None:
                words = line.split()[:left]
                line, left = " ".join(words), left - len(words)
            yield tidy(line)
            if left == 0:
                return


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
