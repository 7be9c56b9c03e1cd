"""Every training setting, declared once."""

import math
import os
from dataclasses import dataclass, replace
from typing import Any, Self

from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.training.algorithms import ALGORITHMS
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.limits import MAX_DIM
from wvtui.engine.workspace.options import option
from wvtui.engine.workspace.resources import permitted_cpus

MACHINE_SETTINGS = ("threads",)
"""These say where a run trains, not what. They may change on a resume, and are no recipe."""

_TOKENS_TO_SEE = 30_000_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 5, 50
_USUAL_SAMPLE = 1e-4
_NEVER_THINNED_COUNT = 20


@dataclass(frozen=True)
class Settings(TextOptions):
    """Values left at None are chosen by `resolved`."""

    algorithm: str = option(
        str,
        "skipgram",
        " ".join(f"{name}: {entry.help}" for name, entry in ALGORITHMS.items()),
        choices=tuple(ALGORITHMS),
    )
    dim: int = option(int, 100, "Numbers in each vector.", minimum=1, maximum=MAX_DIM)
    window: int = option(
        int,
        5,
        "Words on each side that count as context. Small finds like words, large finds topics.",
        minimum=1,
        maximum=1000,
    )
    min_count: int = option(
        int, 5, "Leave out words that occur less often.", minimum=1, maximum=10**15
    )
    negative: int = option(
        int, 5, "Random words that each true one is told apart from.", minimum=1, maximum=100
    )
    sample: float | None = option(
        float,
        None,
        "Thin out words above this share of the text; 0 keeps all. "
        "Default: 0.0001, and more for a tiny corpus.",
        minimum=0,
        maximum=1,
    )
    lr: float | None = option(
        float,
        None,
        "The first learning rate, which falls linearly to zero. Default: by algorithm.",
        minimum=1e-9,
        maximum=10**9,
    )
    epochs: int | None = option(
        int,
        None,
        "Passes over the corpus. Default: 5, and up to 50 for a small corpus.",
        minimum=1,
        maximum=10**6,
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

    def resolved(self, tokens: int) -> Self:
        """These settings with every choice made, for a corpus of so many tokens on this machine."""
        epochs = min(max(math.ceil(_TOKENS_TO_SEE / tokens), _FEWEST_EPOCHS), _MOST_EPOCHS)
        sample = min(1.0, max(_USUAL_SAMPLE, float(f"{_NEVER_THINNED_COUNT / tokens:.1g}")))
        chosen = {
            "epochs": epochs,
            "sample": sample,
            "threads": os.environ.get("WVTUI_THREADS") or permitted_cpus(),
            **ALGORITHMS[self.algorithm].defaults,
        }
        return replace(
            self, **{name: chosen[name] for name in chosen if getattr(self, name) is None}
        )


def recipe_of(model: Model) -> dict[str, Any]:
    """A model's settings for use on another corpus: without what concerns its files or machine."""
    if not model.about.get("settings"):
        raise WvtuiError(f"{model.name} was not trained by wvtui, so its settings are unknown.")
    particular = (*MACHINE_SETTINGS, "encoding", "text_field", "max_tokens")
    return {
        name: value for name, value in model.about["settings"].items() if name not in particular
    }
