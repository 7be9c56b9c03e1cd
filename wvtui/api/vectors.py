"""A model as a Python object."""

import os
import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.common.options import Option
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.library.listing import description
from wvtui.engine.library.opening import open_model
from wvtui.engine.search import exact
from wvtui.engine.search.lookup import UnknownWord, find_row, find_word
from wvtui.engine.search.query import Query, analogy_query, parse_query
from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.model import Model

if TYPE_CHECKING:
    from torch import nn

_METHOD = Option("method", str, "add", "", choices=tuple(exact.Method))


class MissingWord(WvtuiError, KeyError):
    """`model[word]` fails as a dict does."""

    __str__ = WvtuiError.__str__


def load(
    model: str | os.PathLike[str],
    *,
    limit: int | None = None,
    vectors: str | None = None,
    progress: Progress = silent,
) -> "WordVectors":
    """Open a name from `wvtui list`, "wiki-mini", or a vector file.

    `limit` takes the first words only. `vectors` is "word", "context" or "mean".
    """
    found = open_model(model_reference(model), limit=limit, vectors=vectors, progress=progress)
    if found.caveat:
        warnings.warn(found.caveat, stacklevel=2)
    return WordVectors(found)


def model_reference(model: str | os.PathLike[str]) -> str:
    """A path object never stands for a name in the workspace."""
    return model if isinstance(model, str) else os.path.abspath(model)  # noqa: PTH100


class WordVectors:
    """Words and their vectors. Lookups try the exact key, other letter cases, then subwords."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.name, self.dim = model.name, model.dim

    @cached_property
    def matrix(self) -> np.ndarray:
        """All vectors as stored, a row for each word; mapped from disk, and read-only."""
        self._model.check.words(slice(len(self)))
        return self._model.vectors

    def __repr__(self) -> str:
        return f"<WordVectors {self.name}: {len(self):,} × {self.dim}>"

    def __len__(self) -> int:
        return len(self._model)

    def __iter__(self) -> Iterator[str]:
        """The words, in the order of the rows."""
        self._model.check.vocabulary()
        for start in range(0, len(self), 10_000):
            yield from self._model.words.between(start, start + 10_000)

    def __contains__(self, word: object) -> bool:
        """Whether the word has a row, in this or another letter case."""
        return isinstance(word, str) and find_row(self._model, word) is not None

    def __getitem__(self, word: str) -> np.ndarray:
        if not isinstance(word, str):
            raise TypeError(f"Look up one word, not {type(word).__name__}. `matrix` has the rows.")
        try:
            return find_word(self._model, word).vector
        except UnknownWord as error:
            raise MissingWord(str(error)) from None

    def info(self) -> Record:
        """What `wvtui info --json` prints."""
        return description(self._model)

    def nearest(
        self, query: str, k: int = 10, *, raw: bool = False, keep_inputs: bool = False
    ) -> list[tuple[str, float]]:
        """The words nearest to a word or a sum such as "king - man + woman", with their cosines."""
        return self._ranked(parse_query(self._model, query, raw=raw), k, "add", keep_inputs)

    def analogy(
        self, a: str, b: str, c: str, k: int = 10, *, method: str = "add", keep_inputs: bool = False
    ) -> list[tuple[str, float]]:
        """A is to B as C is to what? With method "mul", the numbers are 3CosMul's scores."""
        return self._ranked(analogy_query(self._model, a, b, c), k, method, keep_inputs)

    def similarity(self, first: str, second: str, *, raw: bool = False) -> float:
        """The cosine of two words or sums."""
        queries = (parse_query(self._model, text, raw=raw) for text in (first, second))
        return exact.similarity(*queries).similarity

    def evaluate(
        self, *benchmarks: str | os.PathLike[str], vocab_limit: int = 300_000, method: str = "add"
    ) -> list[Record]:
        """The results of `wvtui eval --json`, for names or files; by default the bundled ones."""
        from wvtui.engine.evaluation.benchmarks import BUNDLED, evaluate

        chosen = exact.Method(_METHOD.parse(method))
        return [
            evaluate(self._model, os.fspath(name), vocab_limit=vocab_limit, method=chosen).report()
            for name in benchmarks or BUNDLED
        ]

    def to_torch(
        self, *, pad: bool = False, unk: bool = False, freeze: bool = True
    ) -> tuple["nn.Embedding", dict[str, int]]:
        """An embedding layer and each word's row. <pad> (zeros) and <unk> (the mean) come first."""
        from wvtui.api.embedding import embedding

        return embedding(self._model, pad=pad, unk=unk, freeze=freeze)

    def _ranked(self, query: Query, k: int, method: str, keep: bool) -> list[tuple[str, float]]:
        if k < 1:
            raise UsageError(f"k must be at least 1, not {k}.")
        chosen = exact.Method(_METHOD.parse(method))
        answer = exact.nearest(self._model, query, k, method=chosen, keep_inputs=keep)
        return [
            (found.word, found.similarity if found.score is None else found.score)
            for found in answer.neighbours
        ]
