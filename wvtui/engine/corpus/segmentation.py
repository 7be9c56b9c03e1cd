"""Notices text in scripts that put no spaces between words."""

from collections.abc import Sequence

import numpy as np
import regex

from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.limits import MAX_TOKEN_CHARACTERS

# Longer than nearly all real words of these scripts. Katakana loans alone can be long.
_RUN_ON = regex.compile(
    r"(?=.*[\p{Han}\p{Hiragana}])[\p{Han}\p{Hiragana}\p{Katakana}ー]{7}"
    r"|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}"
)
_TOLERATED_SHARE = 0.3


def refuse_unsegmented(words: Sequence[str], counts: np.ndarray, too_long: int) -> None:
    """Refuse a corpus in which many characters lie in sentence-long tokens."""
    characters = np.fromiter(map(len, words), np.int64, len(words)) * counts
    run_on = [n for n, word in enumerate(words) if not word.isascii() and _RUN_ON.search(word)]
    if characters[run_on].sum() > _TOLERATED_SHARE * characters.sum():
        problem = f"The corpus has sentence-long tokens, such as '{words[run_on[0]][:20]}'."
    elif too_long > counts.sum():
        problem = f"Most of the corpus's tokens have over {MAX_TOKEN_CHARACTERS} characters."
    else:
        return
    raise WvtuiError(
        f"{problem} Chinese, Japanese and Thai need segmentation first: put spaces between "
        "the words with a tool such as jieba, MeCab or PyThaiNLP."
    )
