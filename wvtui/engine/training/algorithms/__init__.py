"""The table of algorithms. It names their modules without importing them."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any


@dataclass(frozen=True)
class Algorithm:
    """Where an algorithm's code is, and what it can do. No other code goes by its name."""

    module_name: str
    """A module of this package with `memory_needed` and `create_trainer`, light to import."""
    settings: frozenset[str]
    """Those that it uses, among the settings that not every algorithm does."""
    defaults: Mapping[str, Any]
    help: str = ""
    objectives: Mapping[str, "Algorithm"] = field(default_factory=dict)
    """The variants that another --objective selects."""

    cpu_backend: str | None = None
    """A module of `training` with `create_backend(problem, settings)`, for `backends` to call."""
    gpu_backend: str | None = None
    """One with `create_backend(problem, launcher)` and `trial`, in Triton and in plain torch."""
    ranks_backend: str | None = None
    """One with `create_replica` and `Leader`, with which several ranks can share a run."""
    needs_torch: bool = False
    """It is written in torch alone, so it runs on a GPU without a back end or a Triton kernel."""

    recording_share: float = 0.02
    """Of a run's time, for its scores, and about as much for snapshots. Joining costs more."""

    has_loss: bool = True
    can_fine_tune: bool = False
    has_documents: bool = False
    has_subwords: bool = False
    has_tree: bool = False
    """Its output layer is the inner nodes of a Huffman tree."""
    averages_context: bool = False
    """The mean of a window predicts its centre word, as in CBOW."""
    counts_pairs: bool = False
    """It learns from co-occurrence counts, and not from the text's windows."""

    @property
    def module(self) -> Any:
        return training_module(f"algorithms.{self.module_name}")

    def runs_on_gpu(self, settings: Any) -> bool:
        """No GPU back end has positional weights."""
        is_positional = settings.positional and "positional" in self.settings
        return (self.needs_torch or self.gpu_backend is not None) and not is_positional

    def runs_on_ranks(self, settings: Any) -> bool:
        return self.ranks_backend is not None and self.runs_on_gpu(settings)


def training_module(name: str | None) -> Any:
    """The module that an algorithm names. A back end's import brings numba or torch."""
    assert name, "the algorithm declares no such back end"
    return importlib.import_module(f"wvtui.engine.training.{name}")


_WINDOWED = frozenset({"sample", "lr", "epochs"})
_NEGATIVES = frozenset({"negative", "ns_exponent"})
_SUBWORDS = frozenset({"min_n", "max_n", "buckets"})


def _word2vec(help: str, *, lr: float, tree_lr: float, averages_context: bool) -> Algorithm:
    variant = partial(Algorithm, can_fine_tune=True, averages_context=averages_context)
    shared = _WINDOWED | {"objective"}
    hierarchical = variant(
        "word2vec",
        shared | {"positional"},
        {"lr": tree_lr},
        cpu_backend="cpu.word2vec",
        has_tree=True,
    )
    softmax = variant("softmax", shared, {"lr": lr}, needs_torch=True)
    return variant(
        "word2vec",
        shared | _NEGATIVES | {"positional"},
        {"lr": lr},
        help,
        {"hierarchical": hierarchical, "softmax": softmax},
        cpu_backend="cpu.word2vec",
        gpu_backend="gpu.word2vec",
        ranks_backend="distributed.replicas",
    )


ALGORITHMS = {
    "skipgram": _word2vec(
        "word2vec, best for rare words.", lr=0.05, tree_lr=0.025, averages_context=False
    ),
    "cbow": _word2vec(
        "word2vec, faster on large corpora.", lr=0.05, tree_lr=0.05, averages_context=True
    ),
    "glove": Algorithm(
        "glove",
        frozenset({"lr", "epochs", "x_max", "memory"}),
        {"lr": 0.05, "epochs": 15, "window": 15},
        "fits the counts of word pairs.",
        cpu_backend="cpu.glove",
        gpu_backend="gpu.glove",
        can_fine_tune=True,
        counts_pairs=True,
    ),
    "fasttext": Algorithm(
        "fasttext",
        _WINDOWED | _NEGATIVES | _SUBWORDS,
        {"lr": 0.05, "ns_exponent": 0.5},
        "skip-gram on subwords, with vectors for unseen words.",
        cpu_backend="cpu.fasttext",
        gpu_backend="gpu.fasttext",
        can_fine_tune=True,
        has_subwords=True,
    ),
    "ensemble": Algorithm(
        "ensemble",
        _WINDOWED | _NEGATIVES | _SUBWORDS,
        {"lr": 0.05, "ns_exponent": 0.5},
        "positional CBOW and fastText, joined. The best neighbours.",
        recording_share=0.05,
        has_subwords=True,
    ),
    "svd": Algorithm(
        "svd",
        frozenset({"memory"}),
        {"window": 10},
        "the count-based baseline.",
        has_loss=False,
        counts_pairs=True,
    ),
    "doc2vec": Algorithm(
        "doc2vec",
        _WINDOWED | _NEGATIVES | {"doc_mode"},
        {"lr": 0.05},
        "a vector for each line, too.",
        cpu_backend="cpu.word2vec",
        can_fine_tune=True,
        has_documents=True,
    ),
}

PARTICULAR_SETTINGS = frozenset().union(*(entry.settings for entry in ALGORITHMS.values()))
METHOD_SETTINGS = PARTICULAR_SETTINGS | {"algorithm", "window"}
"""The algorithm and all that goes with it, which another method does not take over."""
