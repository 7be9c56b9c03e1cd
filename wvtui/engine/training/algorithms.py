"""The table of algorithms. It names their modules without importing them."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Algorithm:
    module_name: str
    """A module of this package with `memory_needed` and `create_trainer`, light to import."""
    help: str
    defaults: Mapping[str, Any]

    @property
    def module(self) -> Any:
        return importlib.import_module(f"{__package__}.{self.module_name}")


ALGORITHMS = {
    "skipgram": Algorithm("word2vec", "word2vec, best for rare words.", {"lr": 0.05}),
    "cbow": Algorithm("word2vec", "word2vec, faster on large corpora.", {"lr": 0.05}),
}
