"""A model as a Python object."""

import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wvtui.api import conversion
from wvtui.api.arguments import (
    Place,
    WrongCall,
    as_choice,
    as_count,
    as_flag,
    as_path,
    as_progress,
    as_text,
    as_words,
    checked,
    is_collection,
    python_names,
    shown,
)
from wvtui.api.queries import QueryLike, query_of, summand, summed
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Option, require_encoding
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.library.listing import description
from wvtui.engine.library.opening import open_model
from wvtui.engine.search import exact
from wvtui.engine.search.lookup import UnknownWord, find_row, find_word
from wvtui.engine.search.query import Query
from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.model import Model, Side

if TYPE_CHECKING:
    from torch import nn

_GENSIM_NAMES = {
    "wv": "the model itself, as in model['king']",
    "most_similar": "nearest(positive, negative=..., k=10)",
    "most_similar_cosmul": "nearest(positive, negative=..., method='mul')",
    "similar_by_word": "nearest(word)",
    "similar_by_key": "nearest(word)",
    "similar_by_vector": "nearest(vector)",
    "n_similarity": "similarity(words, other_words, raw=True)",
    "distance": "1 - similarity(first, second)",
    "key_to_index": "row(word), or `word in model`",
    "get_index": "row(word)",
    "has_index_for": "`word in model`",
    "index_to_key": "words",
    "index2word": "words",
    "vocab": "words, and counts",
    "vector_size": "dim",
    "vectors": "matrix",
    "get_vector": "model[word]",
    "get_vecattr": "count(word)",
    "dv": "document_vectors and document_ids, or documents(text) to search them",
    "docvecs": "document_vectors and document_ids, or documents(text) to search them",
    "evaluate_word_pairs": "evaluate(path)",
    "evaluate_word_analogies": "evaluate(path)",
    "predict_output_word": "predict(word)",
    "save": "export(path, 'wvtui')",
    "save_word2vec_format": "export(path, 'word2vec-text')",
    "train": "wvtui.train(corpus, base=model)",
}

_OPENING = [Option(name, str, None, "") for name in ("limit", "vectors", "encoding")]
_EXPORTING = [
    *(Option(name, str, None, "") for name in ("format", "align_to", "limit", "vectors")),
    *(Option(name, bool, False, "") for name in ("force", "partial")),
]


class MissingWord(WvtuiError, KeyError):
    """`model[word]` fails as a dict does."""

    __str__ = WvtuiError.__str__


@checked
def load(
    model: Place,
    *,
    limit: int | None = None,
    vectors: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> "WordVectors":
    """Open a name from `wvtui list`, "wiki-mini", or a vector file.

    `limit` takes the first words only. `vectors` is "word", "context" or "mean".
    """
    reference = _reference("model", model)
    with python_names(_OPENING):
        if encoding is not None:
            require_encoding(as_text("encoding", encoding))
        found = open_model(
            reference,
            limit=None if limit is None else as_count("limit", limit),
            vectors=None if vectors is None else as_choice("vectors", vectors, list(Side)),
            encoding=encoding,
            progress=as_progress(progress),
        )
    if found.caveat:
        warnings.warn(found.caveat, stacklevel=3)
    return WordVectors(found)


def as_model(name: str, given: "WordVectors | Place", progress: Progress = silent) -> Model:
    """From a loaded model, or from whatever `load` takes."""
    if isinstance(given, WordVectors):
        return given._model
    return open_model(_reference(name, given), progress=progress)


def _reference(name: str, given: object) -> str:
    """A path object never stands for a name in the workspace."""
    if isinstance(given, os.PathLike):
        return os.path.abspath(given)  # noqa: PTH100
    return as_text(name, given, "a model's name or a path")


class WordVectors:
    """Words and their vectors. Lookups try the exact key, other letter cases, then subwords."""

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise WrongCall("Open a model with wvtui.load(name_or_path).")
        self._model = model
        self.name, self.dim = model.name, model.dim

    if not TYPE_CHECKING:  # or a type checker would accept any name

        def __getattr__(self, name: str) -> Any:
            lead = f"'WordVectors' object has no attribute '{name}'"
            if name in _GENSIM_NAMES:
                lead += f". Use {_GENSIM_NAMES[name]}. to_gensim() gives gensim's KeyedVectors."
            raise AttributeError(lead)

    @cached_property
    def matrix(self) -> np.ndarray:
        """All vectors as stored, a row for each word; mapped from disk, and read-only."""
        self._model.check.words(slice(len(self)))
        return _read_only(self._model.vectors)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """All words, in the order of the rows."""
        return tuple(self)

    @cached_property
    def counts(self) -> np.ndarray | None:
        """How often each row's word occurs in the corpus, or None if the model does not say."""
        if self._model.counts is None:
            return None
        self._model.check.table("counts")
        return _read_only(self._model.counts)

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

    def __getitem__(self, words: str | Iterable[str]) -> np.ndarray:
        """A word's vector, or a matrix with a row for each word of a list."""
        if not isinstance(words, str) and not is_collection(words):
            raise WrongCall(
                f"Look up a word or a list of words, not {shown(words)}. `matrix` has the rows."
            )
        try:
            if isinstance(words, str):
                return find_word(self._model, words).vector
            listed = as_words("model[...]", words)
            found = {word: find_word(self._model, word).vector for word in dict.fromkeys(listed)}
        except UnknownWord as error:
            raise MissingWord(str(error)) from None
        return np.array([found[word] for word in listed])

    @checked
    def row(self, word: str) -> int:
        """The word's place in `words`, `matrix` and `counts`."""
        row = find_row(self._model, as_text("word", word, "one word"))
        if row is None:
            self._model.check.vocabulary()  # damage there would hide the word
            raise MissingWord(str(UnknownWord(self._model, word)))
        self._model.check.words([row])
        return row

    @checked
    def count(self, word: str) -> int:
        """How often the word occurs in the corpus."""
        if self._model.counts is None:
            raise WvtuiError(f"{self.name} has no counts: its file did not hold any.")
        return int(self._model.counts[self.row(word)])

    @checked
    def info(self) -> Record:
        """What `wvtui info --json` prints."""
        return description(self._model)

    @checked
    def nearest(
        self,
        query: QueryLike | None = None,
        k: int = 10,
        *,
        positive: QueryLike | None = None,
        negative: QueryLike | None = None,
        method: str = "add",
        raw: bool = False,
        keep_inputs: bool = False,
    ) -> list[tuple[str, float]]:
        """The nearest words, with their cosines.

        The query is a word, a sum such as "king - man + woman", a vector, or a list of words,
        vectors and (word, weight) pairs. `positive` is added to it, and `negative` subtracted.
        """
        if is_collection(k):
            raise WrongCall("k takes a whole number. Give words to subtract as negative=[...].")
        given = {"query": query, "positive": positive}
        added = {name: one for name, one in given.items() if one is not None} or {"query": []}
        asked = query_of(self._model, added, negative, raw=as_flag("raw", raw))
        return self._ranked(asked, k, method, keep_inputs)

    @checked
    def analogy(
        self,
        a: str | np.ndarray,
        b: str | np.ndarray,
        c: str | np.ndarray,
        k: int = 10,
        *,
        method: str = "add",
        raw: bool = False,
        keep_inputs: bool = False,
    ) -> list[tuple[str, float]]:
        """A is to B as C is to what? With method "mul", the numbers are 3CosMul's scores."""
        raw = as_flag("raw", raw)
        terms = (("b", b, 1.0), ("a", a, -1.0), ("c", c, 1.0))
        asked = summed([summand(self._model, *term, raw) for term in terms])
        return self._ranked(asked, k, method, keep_inputs)

    @checked
    def similarity(self, first: QueryLike, second: QueryLike, *, raw: bool = False) -> float:
        """The cosine of two words, sums, vectors or lists."""
        raw = as_flag("raw", raw)
        sides = ({"first": first}, {"second": second})
        return exact.similarity(*(query_of(self._model, one, raw=raw) for one in sides)).similarity

    @checked
    def evaluate(
        self, *benchmarks: Place, vocab_limit: int = 300_000, method: str = "add"
    ) -> list[Record]:
        """The results of `wvtui eval --json`, for names or files; by default the bundled ones."""
        from wvtui.engine.evaluation.benchmarks import BUNDLED, evaluate

        chosen = exact.Method(as_choice("method", method, list(exact.Method)))
        return [
            evaluate(self._model, os.fspath(name), vocab_limit=vocab_limit, method=chosen).report()
            for name in benchmarks or BUNDLED
        ]

    @cached_property
    def document_vectors(self) -> np.ndarray:
        """A doc2vec model's vector for each of `document_ids`; mapped from disk, and read-only."""
        from wvtui.engine.search.documents import document_vectors

        return _read_only(document_vectors(self._model))

    @cached_property
    def document_ids(self) -> tuple[str, ...]:
        """A doc2vec model's documents: their `id_field`, file's name, or number from 1."""
        from wvtui.engine.search.documents import document_ids

        return tuple(document_ids(self._model))

    @checked
    def infer_vector(self, text: str | Iterable[str]) -> np.ndarray:
        """A doc2vec model's vector for a new text or token list. It is the same every time."""
        from wvtui.engine.search.documents import text_vector

        if not isinstance(text, str):
            text = " ".join("_".join(token.split()) for token in as_words("text", text))
        return text_vector(self._model, text)[0]

    @checked
    def export(
        self,
        path: Place,
        format: str | None = None,
        *,
        align_to: "WordVectors | Place | None" = None,
        force: bool = False,
        partial: bool = False,
        limit: int | None = None,
        vectors: str | None = None,
        progress: Progress = silent,
    ) -> Record:
        """Write the model as `wvtui export` does, and return its JSON, with the files and notes.

        `align_to` rotates the vectors into another model's space. `force` replaces a file, and
        `partial` allows an unfinished run. `limit` and `vectors` are as for `load`.
        """
        from wvtui.engine.library.exchange import EXPORT_FORMATS, export_model
        from wvtui.engine.vectors.store import open_address

        file = os.path.expanduser(as_path("path", path))  # noqa: PTH111 (`~typo` may stand)
        format, model = as_choice("format", format, EXPORT_FORMATS), self._model
        with python_names(_EXPORTING):
            if vectors is not None:
                side = as_choice("vectors", vectors, list(Side))
                model = open_address(model.address | {"side": side})
            model = model if limit is None else model.head(as_count("limit", limit))
            target = None if align_to is None else as_model("align_to", align_to, progress)
            done = export_model(
                model,
                file,
                format,
                replace=as_flag("force", force),
                partial=as_flag("partial", partial),
                align_to=target,
                progress=as_progress(progress),
            )
        return {"format": format, "words": len(model), "dim": (target or model).dim} | asdict(done)

    @checked
    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors, with the counts. It has no subwords."""
        return conversion.keyed_vectors(self._model)

    @checked
    def to_torch(
        self, *, pad: bool = False, unk: bool = False, freeze: bool = True
    ) -> tuple["nn.Embedding", dict[str, int]]:
        """An embedding layer and each word's row. <pad> (zeros) and <unk> (the mean) come first."""
        pad, unk, freeze = as_flag("pad", pad), as_flag("unk", unk), as_flag("freeze", freeze)
        return conversion.embedding(self._model, pad=pad, unk=unk, freeze=freeze)

    def _ranked(self, query: Query, k: int, method: str, keep: bool) -> list[tuple[str, float]]:
        answer = exact.nearest(
            self._model,
            query,
            as_count("k", k),
            method=exact.Method(as_choice("method", method, list(exact.Method))),
            keep_inputs=as_flag("keep_inputs", keep),
        )
        return [
            (found.word, found.similarity if found.score is None else found.score)
            for found in answer.neighbours
        ]


def _read_only(array: np.ndarray) -> np.ndarray:
    """The mean of both sides is held in memory, where a caller could otherwise change the model."""
    view = array.view()
    view.flags.writeable = False
    return view
