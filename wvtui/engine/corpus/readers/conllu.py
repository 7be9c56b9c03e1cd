"""Treebanks in CoNLL-U: each sentence's word forms, or its lemmas."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.readers.base import Document, ReadingLog
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import GIVEN, LEMMA, given_text
from wvtui.engine.io.decoding import Text

_ROW = r"(?:\t[^\t\n]+){9}\t*(?:\n|\Z)"
_BEGINNING = re.compile(rf"(?:\s*#.*\n)*+\s*1(?:-\d+)?{_ROW}(?:[12]{_ROW}|\s*\n|\Z)")
_COLUMNS = ("id", "form", "lemma")


def recognises(text: Text) -> bool:
    return bool(_BEGINNING.match(text.beginning))


def read(text: Text, options: TextOptions, log: ReadingLog) -> Iterator[Document]:
    from conllu.exceptions import ParseException
    from conllu.parser import parse_sentences, parse_token_and_metadata

    lines: Any = text.lines()
    row, fields = 0, {}
    for block in parse_sentences(lines):
        try:
            sentence = parse_token_and_metadata(block, _COLUMNS)
            tokens = " ".join(_lemmas(sentence) if options.lemmas else _forms(sentence))
        except (ParseException, KeyError) as error:
            raise WvtuiError(
                f"Sentence {row + 1:,} of {text.source} is not CoNLL-U ({error}). Mend it."
            ) from error
        if newdoc := sentence.metadata.get("newdoc id"):
            fields = {"document": newdoc}
        if sentence:
            yield Document(tokens, row := row + 1, sentence.metadata.get("sent_id") or "", fields)


def _forms(sentence: Iterable[Any]) -> Iterator[str]:
    """As written: French `du` stands for its parts `de` and `le`, which follow it."""
    covered = 0
    for token in sentence:
        place = token["id"]
        if isinstance(place, tuple) and place[1] == "-":
            covered = place[2]
        elif not isinstance(place, int) or place <= covered:
            continue
        yield given_text([token["form"]])


def _lemmas(sentence: Iterable[Any]) -> Iterator[str]:
    for token in sentence:
        if isinstance(token["id"], int):
            is_known = token["lemma"] != "_"
            yield given_text([token["lemma" if is_known else "form"]], LEMMA if is_known else GIVEN)
