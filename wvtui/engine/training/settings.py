"""Every training setting, declared once."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.common.limits import MAX_DIM
from wvtui.engine.common.options import option
from wvtui.engine.common.resources import permitted_cpus, permitted_memory
from wvtui.engine.corpus.stream import model_options
from wvtui.engine.corpus.text_options import FILE_SETTINGS, TextOptions
from wvtui.engine.corpus.unigram import WORD2VEC_EXPONENT
from wvtui.engine.training.algorithms import ALGORITHMS, PARTICULAR_SETTINGS, Algorithm
from wvtui.engine.vectors.model import Model

MACHINE_SETTINGS = ("threads", "device", "memory")
"""These say where a run trains, not what it learns, so they may change on a resume."""

_AMPLE_TOKENS, _MOST_REPEATS = 6_000_000, 10
"""A smaller corpus gets more epochs in proportion, up to a point."""
_USUAL_GIGABYTES = 4.0
_USUAL_SAMPLE = 1e-4
_NEVER_SUBSAMPLED_COUNT = 20


@dataclass(frozen=True)
class Settings(TextOptions):
    """Values left at None are chosen by `resolved`."""

    algorithm: str = option(
        str,
        "skipgram",
        " ".join(f"{name}: {entry.help}" for name, entry in ALGORITHMS.items()),
        choices=tuple(ALGORITHMS),
    )
    objective: str = option(
        str,
        "negative",
        "negative: tell true words from random ones. hierarchical: choose a path in a tree of "
        "the words. softmax: the textbook's, exact and slow, for small vocabularies.",
        choices=("negative", "hierarchical", "softmax"),
    )
    doc_mode: str = option(
        str,
        "dbow",
        "dbow: a document predicts its words. dm: it does so together with their context.",
        choices=("dbow", "dm"),
    )
    dim: int = option(int, 100, "Numbers in each vector.", minimum=1, maximum=MAX_DIM)
    window: int | None = option(
        int,
        None,
        "Words on each side that count as context. Small finds like words, large finds topics. "
        "Default: 5; 10 for SVD, and 15 for GloVe.",
        minimum=1,
        maximum=1000,
    )
    positional: bool = option(
        bool, False, "Give each place in the window its own weights, so that word order counts."
    )
    min_count: int = option(
        int, 5, "Leave out words that occur less often.", minimum=1, maximum=10**15
    )
    negative: int = option(
        int, 5, "Random words that each true one is told apart from.", minimum=1, maximum=100
    )
    ns_exponent: float | None = option(
        float,
        None,
        "Negatives are drawn by their count to this power; a lower one draws more rare words. "
        "Default: 0.75, and 0.5 with subwords.",
        minimum=0.01,
        maximum=1,
    )
    sample: float | None = option(
        float,
        None,
        "Subsample words above this share of the text; 0 keeps all. "
        "Default: 0.0001, and more for a tiny corpus.",
        minimum=0,
        maximum=1,
    )
    lr: float | None = option(
        float,
        None,
        "The first learning rate, which then falls. Default: by algorithm.",
        minimum=1e-9,
        maximum=10**9,
    )
    epochs: int | None = option(
        int,
        None,
        "Passes over the corpus. Default: by algorithm, and more for a small corpus.",
        minimum=1,
        maximum=10**6,
    )
    x_max: float = option(
        float,
        10.0,
        "Pairs that occur less often than this weigh less.",
        minimum=1e-3,
        maximum=10**9,
    )
    min_n: int = option(int, 3, "Characters in the shortest subword.", minimum=1, maximum=20)
    max_n: int = option(int, 6, "Characters in the longest subword.", minimum=1, maximum=20)
    buckets: int = option(
        int, 2_000_000, "Vectors that the subwords are hashed onto.", minimum=1, maximum=10**9
    )
    seed: int = option(
        int, 1, "With one thread, a seed always gives the same vectors.", minimum=0, maximum=2**32
    )
    threads: int | None = option(
        int,
        None,
        "CPU threads. Default: WVTUI_THREADS, or all that this process may use.",
        minimum=1,
        maximum=4096,
    )
    device: str | None = option(
        str,
        None,
        "auto, cpu, cuda, cuda:N, several as in cuda:0,1, or mps. Default: WVTUI_DEVICE, or auto.",
    )
    memory: float | None = option(
        float,
        None,
        "Gigabytes to stay within while counting pairs; the rest goes to disk. "
        "Default: up to 4, as far as they are free.",
        minimum=0.3,
        maximum=10**6,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_n > self.max_n:
            raise UsageError(f"--min-n {self.min_n} is above --max-n {self.max_n}.")

    @classmethod
    def as_trained(cls, stored: Mapping[str, Any]) -> Self:
        """From resolved values on disk. Format 1 has no exponent, and always used word2vec's."""
        return cls.from_values({"ns_exponent": WORD2VEC_EXPONENT, **stored})

    @property
    def method(self) -> Algorithm:
        """The algorithm's entry, or that of its variant."""
        algorithm = ALGORITHMS[self.algorithm]
        return algorithm.objectives.get(self.objective, algorithm)

    def applies(self, name: str) -> bool:
        """Whether the setting makes a difference to the chosen algorithm and objective."""
        return name not in PARTICULAR_SETTINGS or name in self.method.settings

    def refuse_unused(self, given: Iterable[str]) -> None:
        """A setting that was asked for, and would be ignored, is a mistake."""
        unused = [o.flag for o in self.declared() if o.name in given and not self.applies(o.name)]
        if unused:
            variant = f" --objective {self.objective}" if self.applies("objective") else ""
            raise UsageError(
                f"--algorithm {self.algorithm}{variant} has no use for {', '.join(unused)}."
            )

    def used_values(self) -> dict[str, Any]:
        return {name: value for name, value in self.values().items() if self.applies(name)}

    def resolved(self, tokens: int) -> Self:
        """These settings with every choice made, for a corpus of so many tokens on this machine."""
        defaults = self.method.defaults
        repeats = min(max(_AMPLE_TOKENS / tokens, 1), _MOST_REPEATS)
        chosen: dict[str, Any] = {
            "window": 5,
            "ns_exponent": WORD2VEC_EXPONENT,
            "sample": min(
                1.0, max(_USUAL_SAMPLE, float(f"{_NEVER_SUBSAMPLED_COUNT / tokens:.1g}"))
            ),
            "threads": os.environ.get("WVTUI_THREADS") or permitted_cpus(),
            "device": os.environ.get("WVTUI_DEVICE") or "auto",
            "memory": max(0.3, min(_USUAL_GIGABYTES, round(permitted_memory() / 2e9, 1))),
            **defaults,
            "epochs": math.ceil(defaults.get("epochs", 5) * repeats),
        }
        changes = {name: chosen[name] for name in chosen if getattr(self, name) is None}
        unused = {name: None for name in PARTICULAR_SETTINGS if not self.applies(name)}
        changes.update(unused)
        return replace(self, **changes)


def recipe_of(model: Model) -> dict[str, Any]:
    """A model's settings for use on another corpus: without what concerns its files or machine."""
    if not model.about.settings:
        raise WvtuiError(f"{model.name} was not trained by wvtui, so its settings are unknown.")
    read = model_options(model.about)
    settings = model.about.settings | {"tokenizer": read.tokenizer, "stop_words": read.stop_words}
    if (trained := Settings.as_trained(settings)).applies("ns_exponent"):
        settings["ns_exponent"] = trained.ns_exponent
    local = (*MACHINE_SETTINGS, *FILE_SETTINGS)
    return {name: value for name, value in settings.items() if name not in local}
