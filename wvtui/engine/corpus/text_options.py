"""How files become documents, and documents become tokens."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from wvtui.engine.common.errors import UsageError
from wvtui.engine.common.options import Options, option, require_encoding

FILE_SETTINGS = ("encoding", "reader", "text_field", "id_field", "metadata", "where", "max_tokens")
"""These concern one corpus's files, and do not carry over to another."""

READERS = ("text", "table", "baskets", "numbered", "conllu", "html", "tei", "subtitles")

_LANGUAGE = re.compile(r"([a-z]{2}|ast|enm|grc|hbs)([-_].*)?")


@dataclass(frozen=True)
class TextOptions(Options):
    text_field: str | None = option(
        str, None, "In a table, the column that holds the text: its name or number.", unset="none"
    )
    id_field: str | None = option(
        str,
        None,
        "The column that names a document. Without it, the row's number or the file's name does.",
        unset="none",
    )
    where: str | None = option(
        str,
        None,
        "Keep only some documents, as in party=Whig,Federalist or year>=1900. "
        "Several conditions, with ; between them, must all hold.",
        joined_by="; ",
        unset="all",
    )
    tokenizer: str = option(
        str,
        "words",
        "words: lower-case words, emoji and codes, without the punctuation around them. "
        "simple: lower-case runs of letters and digits, with no rule for any language. "
        "whitespace: tokens exactly as written.",
        choices=("words", "simple", "whitespace"),
    )
    unit: str = option(
        str,
        "line",
        "What a window never crosses. Use paragraph for hard-wrapped text.",
        choices=("line", "paragraph", "file"),
    )
    keep_case: bool = option(bool, False, "Keep capital letters, so that Bill is not bill.")
    phrases: bool = option(
        bool, False, "Join words that belong together into one token, such as new_york."
    )
    phrase_threshold: float = option(
        float,
        0.5,
        "With --phrases: the score (normalised PMI) that one needs. Higher finds fewer.",
        minimum=0.05,
        maximum=1,
    )
    language: str | None = option(
        str,
        None,
        "A code such as fr, tr or zh, for casing, elisions, segmentation and lemmas. "
        "Default: detected where it matters.",
    )
    lemmas: bool = option(bool, False, "Replace each word by its lemma, so that mice is mouse.")
    stop_words: str | None = option(
        str,
        None,
        "Words to leave out: a file, or words with commas between them.",
        joined_by=",",
        is_word_list=True,
        unset="none",
    )
    max_words: int | None = option(
        int, None, "Keep only the most frequent words.", minimum=1, maximum=10**15, unset="all"
    )
    max_tokens: int | None = option(
        int,
        None,
        "Read only this many tokens, for a quick trial.",
        minimum=1,
        maximum=10**15,
        unset="all",
    )
    metadata: str | None = option(
        str, None, "A table of fields for a folder of files, joined on their names.", unset="none"
    )
    encoding: str | None = option(str, None, "The files' encoding. Default: recognised.")
    reader: str | None = option(
        str,
        None,
        f"How to read the files: {', '.join(READERS)}. Default: recognised by their content.",
        choices=READERS,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        require_encoding(self.encoding)
        if self.where:
            # It imports the table readers, which listing models does without.
            from wvtui.engine.corpus.conditions import parse_conditions

            parse_conditions(self.where)
        if self.language:
            if not (code := _LANGUAGE.fullmatch(self.language.strip().lower())):
                raise UsageError(
                    f"--language takes a code of two letters, such as fr; not '{self.language}'."
                )
            object.__setattr__(self, "language", code[1])
        # A run may be resumed from another folder.
        if self.metadata:
            object.__setattr__(self, "metadata", _absolute(self.metadata))
        if self.stop_words and os.path.isfile(_absolute(self.stop_words.split(":")[0])):  # noqa: PTH113
            object.__setattr__(self, "stop_words", _absolute(self.stop_words))

    @property
    def tokenising(self) -> "TextOptions":
        """These options for use on another text."""
        unset: dict[str, Any] = dict.fromkeys(FILE_SETTINGS)
        return replace(TextOptions.from_values(self.values()), **unset)


def stored_options(values: Mapping[str, Any], tokenizer_version: int) -> TextOptions:
    """Format 1 called the simple tokeniser `words`, and read all but tables as plain text."""
    options = TextOptions.from_values(values)
    if tokenizer_version > 2:
        return options
    return replace(
        options,
        tokenizer="simple" if options.tokenizer == "words" else options.tokenizer,
        reader=None if options.text_field else "text",
    )


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111 (`~typo` may stand)
