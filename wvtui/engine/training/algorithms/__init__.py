"""The table of algorithms. It names their modules without importing them."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Algorithm:
    module_name: str
    """A module of this package with `memory_needed` and `create_trainer`, light to import."""
    settings: frozenset[str]
    """Those that it uses, among the settings that not every algorithm does."""
    defaults: Mapping[str, Any]
    help: str = ""
    on_gpu: bool = False
    has_loss: bool = True
    objectives: Mapping[str, "Algorithm"] = field(default_factory=dict)
    """The variants that another --objective selects."""

    @property
    def module(self) -> Any:
        return importlib.import_module(f"{__package__}.{self.module_name}")

    def runs_on_gpu(self, settings: Any) -> bool:
        return self.on_gpu and not (settings.positional and "positional" in self.settings)


_WINDOWED = frozenset({"sample", "lr", "epochs"})


def _word2vec(help: str, *, lr: float, tree_lr: float) -> Algorithm:
    shared = _WINDOWED | {"objective"}
    objectives = {
        "hierarchical": Algorithm("word2vec", shared | {"positional"}, {"lr": tree_lr}),
        "softmax": Algorithm("softmax", shared, {"lr": lr}, on_gpu=True),
    }
    settings = shared | {"negative", "positional"}
    return Algorithm("word2vec", settings, {"lr": lr}, help, on_gpu=True, objectives=objectives)


ALGORITHMS = {
    "skipgram": _word2vec("word2vec, best for rare words.", lr=0.05, tree_lr=0.025),
    "cbow": _word2vec("word2vec, faster on large corpora.", lr=0.05, tree_lr=0.05),
    "glove": Algorithm(
        "glove",
        frozenset({"lr", "epochs", "x_max", "memory"}),
        {"lr": 0.05, "epochs": 15, "window": 15},
        "fits the counts of word pairs.",
        on_gpu=True,
    ),
    "fasttext": Algorithm(
        "fasttext",
        _WINDOWED | {"negative", "min_n", "max_n", "buckets"},
        {"lr": 0.05},
        "skip-gram on subwords, with vectors for unseen words.",
        on_gpu=True,
    ),
    "svd": Algorithm(
        "svd", frozenset({"memory"}), {"window": 10}, "the count-based baseline.", has_loss=False
    ),
    "doc2vec": Algorithm(
        "doc2vec",
        _WINDOWED | {"negative", "doc_mode"},
        {"lr": 0.05},
        "a vector for each line, too.",
    ),
}

PARTICULAR_SETTINGS = frozenset().union(*(entry.settings for entry in ALGORITHMS.values()))
