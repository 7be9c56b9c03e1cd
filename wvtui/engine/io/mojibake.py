"""Words that are UTF-8 which was read in another encoding, such as `fÃ¼r`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import filterfalse

# These characters come about by chance: in Windows-1252, `ß“` spells a letter of N'Ko.
_BY_CHANCE = re.compile("[\u0180-\u0217\u021c-\u02ff\u0700-\u08ff]")


@dataclass(frozen=True)
class Misread:
    count: int
    share: float
    """Of the words that are not ASCII."""
    example: str


def misread_utf8(words: Iterable[str], encoding: str) -> Misread:
    """`words` are distinct, and as written."""
    foreign = list(filterfalse(str.isascii, words))
    found = [word for word in foreign if _is_misread(word, encoding)]
    return Misread(len(found), len(found) / (len(foreign) or 1), min(found, default="")[:40])


def _is_misread(word: str, encoding: str) -> bool:
    try:
        meant = word.encode(encoding).decode()
    except UnicodeError:
        return False
    return not meant.isascii() and not _BY_CHANCE.search(meant)  # ISO 2022 is all ASCII
