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
_REFUSED_SHARE, _MENTIONED_SHARE = 0.3, 0.01
_REMEDY = (
    "Chinese, Japanese and Thai need segmentation first: put spaces between the words "
    "with a tool such as jieba, MeCab or PyThaiNLP."
)


def check_segmentation(words: Sequence[str], counts: np.ndarray, too_long: int) -> list[str]:
    """Refuse a corpus that lies largely in sentence-long tokens. For a few, return notices."""
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    is_foreign, characters = ~np.fromiter(map(str.isascii, words), bool), lengths * counts
    suspects = np.flatnonzero(is_foreign & (lengths >= 7)).tolist()
    run_on = [number for number in suspects if _RUN_ON.search(words[number])]
    share = characters[run_on].sum() / max(characters.sum(), 1)
    notices = []
    if share > _MENTIONED_SHARE:
        notices.append(
            f"{share:.0%} of the corpus lies in sentence-long tokens, "
            f"such as '{words[run_on[0]][:20]}'. {_REMEDY}"
        )
    if share > _REFUSED_SHARE:
        raise WvtuiError(notices[0])
    if too_long > counts.sum():
        raise WvtuiError(
            f"Most of the corpus's tokens have over {MAX_TOKEN_CHARACTERS} characters. {_REMEDY}"
        )
    if too_long:
        notices.append(f"Left out {too_long:,} token(s) of over {MAX_TOKEN_CHARACTERS} characters.")
    return notices
