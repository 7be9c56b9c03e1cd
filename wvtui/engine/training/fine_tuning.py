"""Fine-tuning a model on new text: the settings that it keeps, and a warm start from its rows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.corpus.stream import Stream, model_options
from wvtui.engine.corpus.views import rows_in
from wvtui.engine.storage.vocabulary import WordTable
from wvtui.engine.training.algorithms import METHOD_SETTINGS
from wvtui.engine.training.settings import Settings, recipe_of
from wvtui.engine.training.trainer import Tables
from wvtui.engine.vectors.model import Model, keeps_capitals, row_blocks
from wvtui.engine.vectors.store import table

_TOKENISING = ("tokenizer", "keep_case", "language", "lemmas")
BINDING = ("dim", *_TOKENISING, "phrases", "min_n", "max_n", "buckets")
"""Fine-tuning cannot change these, since the model's rows would then mean something else."""

_BY_CORPUS = ("epochs", "sample", "lr")
_RATE_SHARE = 0.2
"""At the full rate, words that the new text lacks are left behind by those that it has."""


def base_settings(base: Model) -> dict[str, Any]:
    """What a run takes over from the model that it fine-tunes."""
    if base.caveat:
        raise WvtuiError(f"{base.caveat} Let it finish first: `wvtui resume {base.name}`.")
    own = recipe_of(base) if base.about.settings else {}
    own = {name: value for name, value in own.items() if name not in _BY_CORPUS}
    if own:  # as the text was really read, with the language that was detected
        read = model_options(base.about)
        own |= {name: getattr(read, name) for name in _TOKENISING}
    if not Settings.from_values(own).method.can_fine_tune:  # another method takes its vectors
        own = {name: own[name] for name in own if name not in METHOD_SETTINGS}
    own["dim"] = base.dim
    if base.subwords:
        own |= {"algorithm": "fasttext", **asdict(base.subwords.ngrams)}
    return own


def settings_after(base: Model, given: Mapping[str, Any]) -> Settings:
    """The model's own settings, as far as it has any, under those that were given."""
    own = base_settings(base)
    if given.get("tokenizer") == base.about.settings.get("tokenizer"):
        # The same name may stand for another tokeniser: format 1's `words` is `simple`.
        given = {name: value for name, value in given.items() if name != "tokenizer"}
    for option in Settings.declared():
        held, wanted = own.get(option.name), given.get(option.name)
        if option.name in BINDING and None not in (held, wanted) and held != wanted:
            raise UsageError(
                f"{base.name} was made with {option.flag} {held}, which --from cannot change."
            )
    values = {"keep_case": keeps_capitals(base)} | own | dict(given)
    asked = Settings.from_values(values)
    if not (method := asked.method).can_fine_tune:
        raise UsageError(
            f"--algorithm {asked.algorithm} cannot fine-tune a model. "
            "Name both corpora in a new run, or choose another method, such as skipgram."
        )
    defaults = {
        "lr": round(method.defaults["lr"] * _RATE_SHARE, 6),
        "epochs": method.defaults.get("epochs", 5),
    }
    return Settings.from_values(defaults | values)


@dataclass(frozen=True, eq=False)
class WarmStart:
    """What a new run takes over from a model."""

    base: Model
    words: WordTable
    """The model's words and the new ones, the most frequent in both texts first."""
    counts: np.ndarray | None
    """Of both texts. Where the model has no counts, neither has this, and the new words follow."""
    rows: np.ndarray
    """Where each of the model's words now is."""

    @classmethod
    def of(cls, base: Model, text: Stream, min_count: int) -> Self:
        rows = rows_in(base.words, text.words)
        is_known = rows < len(base)
        new = np.flatnonzero(~is_known[: text.words_kept(min_count)])
        words = base.words.between(0, len(base)) + [text.words[row] for row in new.tolist()]
        if base.counts is None:
            return cls(base, WordTable.of(words), None, np.arange(len(base)))
        counts = np.concatenate((base.counts, text.counts[new]))
        counts[rows[is_known]] += text.counts[is_known]
        order = np.argsort(-counts, kind="stable")
        ordered = WordTable.of([words[row] for row in order.tolist()])
        return cls(base, ordered, counts[order], np.argsort(order)[: len(base)])

    def base_table(self, name: str, settings: Settings) -> np.ndarray | None:
        """One of the base's other tables, if the same algorithm and code have trained it."""
        own = Settings.from_values(self.base.about.settings)
        is_alike = (
            own.algorithm == settings.algorithm and own.method.module is settings.method.module
        )
        return table(self.base, name) if is_alike and self.base.about.has_table(name) else None

    def copy_rows(self, source: np.ndarray | None, target: np.ndarray) -> None:
        """Copy the model's rows to their places. The new words' rows stay as they are."""
        if source is not None:
            for block in row_blocks(source[: len(self.rows)]):
                target[self.rows[block]] = source[block]


Start = Tables | WarmStart | None
"""Where training begins: at a checkpoint's tables, at another model's, or at random."""
