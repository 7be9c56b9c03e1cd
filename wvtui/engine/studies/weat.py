"""The word embedding association test of Caliskan, Bryson and Narayanan (2017).

A word's association is its mean cosine with A minus that with B. The test asks whether the
associations of the targets X are higher than those of Y.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from wvtui.engine.common.display import named
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Options, argument
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.io.word_lists import WordList, notes_of, word_list
from wvtui.engine.search.lookup import KnownWords, MissingWords, known_words
from wvtui.engine.studies.report import (
    Column,
    Dots,
    Estimate,
    In,
    Report,
    Scale,
    Table,
    Values,
    remarks,
)
from wvtui.engine.studies.study import Study, encoding_option
from wvtui.engine.vectors.model import Model

PERMUTATIONS = 100_000
"""Up to so many ways to split the targets are all tried. Of more, so many are drawn."""
_LEVEL = 0.05
_ADVISED_WORDS = 8
_BLOCK_VALUES = 1 << 20
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Association:
    word: str
    target: str
    """`X` or `Y`."""
    association: float


@dataclass(frozen=True)
class Weat:
    effect_size: float
    """X's mean association minus Y's, in sample standard deviations of all targets."""
    p_value: float
    """One-sided: the share of the splits into two lists that favour X at least as much."""
    permutations: int
    exact: bool
    words: list[Association]
    used: dict[str, list[str]]
    missing: dict[str, list[str]]
    notes: list[str]

    @property
    def method(self) -> str:
        which = "all" if self.exact else "a sample of"
        return f"one-sided, over {which} {self.permutations:,} splits"


def weat(
    model: Model,
    x: Sequence[str],
    y: Sequence[str],
    a: Sequence[str],
    b: Sequence[str],
    progress: Progress = silent,
) -> Weat:
    given = zip("XYAB", (x, y, a, b), strict=True)
    lists = {name: _known(model, name, words) for name, words in given}
    pull = lists["A"].units.mean(axis=0) - lists["B"].units.mean(axis=0)
    of_x, of_y = lists["X"].units @ pull, lists["Y"].units @ pull
    pooled = np.concatenate([of_x, of_y])
    if (spread := pooled.std(ddof=1)) <= _ROUNDING:
        raise WvtuiError(
            "All targets lean alike, so there is nothing to test. "
            "X must differ from Y, and A from B."
        )
    targets = [(word, name) for name in "XY" for word in lists[name].words]
    return Weat(
        float((of_x.mean() - of_y.mean()) / spread),
        *_permutation_test(of_x, of_y, progress),
        [Association(*word, value) for word, value in zip(targets, pooled.tolist(), strict=True)],
        {name: known.words for name, known in lists.items()},
        {name: known.missing for name, known in lists.items()},
        [*_notes(lists), *filter(None, [model.caveat])],
    )


def _known(model: Model, name: str, words: Sequence[str]) -> KnownWords:
    known = known_words(model, words)
    if not known.missing and not known.words:
        raise WvtuiError(f"The list {name} is empty.")
    if not known.words:
        raise MissingWords(
            f"{model.name} knows no word of {name}: {named(known.missing)}. "
            "Give words with commas between them, or the path of a file."
        )
    return known


def _permutation_test(
    of_x: np.ndarray, of_y: np.ndarray, progress: Progress
) -> tuple[float, int, bool]:
    """A split's difference of means rises with the sum of either side, so one sum stands for it."""
    few, many = (of_x, of_y) if len(of_x) <= len(of_y) else (-of_y, -of_x)
    pooled, observed = np.concatenate([few, many]), few.sum() - _ROUNDING
    if (splits := math.comb(len(pooled), len(few))) <= PERMUTATIONS:
        reached = sum(sum(split) >= observed for split in combinations(pooled.tolist(), len(few)))
        return float(reached / splits), splits, True
    chance, height, reached = np.random.default_rng(0), _BLOCK_VALUES // len(pooled), 0
    for start in range(0, PERMUTATIONS, height):
        progress("permuting", start / PERMUTATIONS)
        rows = chance.permuted(np.tile(pooled, (min(height, PERMUTATIONS - start), 1)), axis=1)
        reached += int((rows[:, : len(few)].sum(axis=1) >= observed).sum())
    # The observed split counts too, so that a sample never claims a chance of zero.
    return (reached + 1) / (PERMUTATIONS + 1), PERMUTATIONS, False


def _notes(lists: dict[str, KnownWords]) -> list[str]:
    notes = [f"Missing from {n}: {named(k.missing)}." for n, k in lists.items() if k.missing]
    for first, second in combinations(lists, 2):
        if both := sorted(set(lists[first].words) & set(lists[second].words)):
            notes.append(f"In both {first} and {second}: {named(both)}.")
    if short := [name for name, known in lists.items() if len(known.words) < _ADVISED_WORDS]:
        notes.append(f"Under {_ADVISED_WORDS} words in {', '.join(short)}: one word can decide.")
    return notes + [note for known in lists.values() for note in known.notes]


_LIST = "Words with commas between them, a file of words, or FILE:NAME for a list or column."


@dataclass(frozen=True)
class WeatOptions(Options):
    x: str = argument(str, f"Targets, such as math. {_LIST}", joined_by=",", is_word_list=True)
    y: str = argument(str, "The other targets, such as arts.", joined_by=",", is_word_list=True)
    a: str = argument(str, "Attributes, such as male terms.", joined_by=",", is_word_list=True)
    b: str = argument(
        str, "The other attributes, such as female terms.", joined_by=",", is_word_list=True
    )
    encoding: str | None = encoding_option()

    @cached_property
    def lists(self) -> list[WordList]:
        """Read only once, since a list may come through a pipe."""
        return [word_list(text, self.encoding) for text in (self.x, self.y, self.a, self.b)]


def run(model: Model, options: WeatOptions, progress: Progress) -> Report:
    x, y, a, b = (listed.words for listed in options.lists)
    found = weat(model, x, y, a, b, progress)
    record = asdict(found)
    columns = [Column("word", last=True), Column("target"), Column("association", "+.4f")]
    words = Table(
        "words", "Associations", columns, record.pop("words"), ~In.PIPE, _verdict(found.p_value)
    )
    notes = [*notes_of(options.lists), *record.pop("notes")]
    summary = [Column("effect_size", ".4f"), Column("p_value", ".4g"), Column("test")]
    summary.insert(2, Column("words_used", ",", shown=~In.PIPE))
    record["words_used"] = sum(map(len, found.used.values()))
    positive, negative = (_list_name(name, found.used) for name in "AB")
    scale = Scale("Mean cosine with A minus that with B", negative, positive)
    names = {name: _list_name(name, found.used) for name in "XY"}
    figure = Dots("words", words, "word", "association", scale, group="target", is_sorted=True)
    values = Values(summary, record | {"test": found.method})
    effect = Scale("WEAT effect size", "X with B", "X with A", reach=1)
    return Report(
        [words, values],
        [replace(figure, group_names=names)],
        notes,
        remarks(model),
        estimates=[
            Estimate(values, "effect_size", effect, bounds=(-2, 2)),
            Estimate(words, "association", scale, ("word", "target")),
        ],
    )


def _verdict(p_value: float) -> str:
    """It has no figure in it, so that a set can count the replicates that agree."""
    if p_value < _LEVEL:
        return f"X leans more to A than Y does, beyond random splits of these words (p < {_LEVEL})."
    if p_value > 1 - _LEVEL:
        return "Y leans more to A than X does. To test that direction, swap X and Y."
    return f"No clear bias: random splits of these words often give such an effect (p ≥ {_LEVEL})."


def _list_name(name: str, lists: dict[str, list[str]]) -> str:
    words = lists[name]
    return f"{name}: {', '.join(words[:2])}{', …' if len(words) > 2 else ''}"


STUDY = Study(
    question="Is it biased?",
    help="Test whether X is more associated with A, and Y with B (WEAT).",
    options=WeatOptions,
    run=run,
    check=lambda options: options.lists,
)
