"""What the studies of à la carte vectors share: the corpus, a word's occurrences and the matrix."""

import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from wvtui.engine.common.display import named
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.common.options import Options, argument, option
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.concordance import MOST_OCCURRENCES
from wvtui.engine.corpus.documents import Documents
from wvtui.engine.corpus.files import as_files
from wvtui.engine.corpus.preparing import open_corpus, prepare_stream
from wvtui.engine.corpus.spans import Spans, find_spans, ids_of
from wvtui.engine.corpus.stream import Stream, model_options
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import refuse_long, stream_tokenizer
from wvtui.engine.corpus.views import chosen_documents
from wvtui.engine.io.sources import file_at
from wvtui.engine.io.word_lists import names_file, word_list
from wvtui.engine.library.model_sets import ModelSet
from wvtui.engine.search.a_la_carte import (
    UNKNOWN,
    Transform,
    fit_transform,
    has_context,
    known_share,
    model_rows,
    unit,
)
from wvtui.engine.search.exact import Neighbour, best_rows, cosines
from wvtui.engine.search.floor import AUTO, Floor
from wvtui.engine.search.lookup import MissingWords, near_spellings
from wvtui.engine.storage.arrays import NPY_DAMAGE
from wvtui.engine.storage.atomic import replacing
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.concordance import MAX_WINDOW, NoCorpus, own_corpus
from wvtui.engine.studies.model_corpus import check_settings, corpus_argument, reading_options
from wvtui.engine.studies.study import OWN_PROCESS, given_settings
from wvtui.engine.vectors.model import Model

_MOST_VALUES = 30_000_000
"""In the occurrences' vectors together."""
_MOST_VARIANTS = 200
_WORD_IS_LAST = "The last argument is the word, or a list of its variants."
_FEW_KNOWN = 1 / 2
_POOR_GAIN = 0.2
"""Of the way from chance to a cosine of 1."""


@dataclass(frozen=True)
class UsageOptions(Options):
    corpus: tuple[str, ...] = corpus_argument()
    word: str = argument(
        str,
        "A word or a phrase. Variants with commas between, or as in immigr*, are pooled as one.",
        is_words=True,
        is_word_list=True,
    )
    window: int = option(int, 6, "Tokens on each side.", minimum=1, maximum=MAX_WINDOW)
    # Rare words crowd an average of many contexts even more than a word, so the floor is on.
    min_count: int | str = option(
        int,
        AUTO,
        "List only words that occur so often; auto suits the corpus's size, and 1 takes all.",
        minimum=1,
        keywords=(AUTO,),
        metavar="N|auto",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.word.strip():
            raise UsageError("WORD is missing. Give a word or a phrase.")
        refuse_long(self.word)
        check_settings(self.corpus, given_settings(self))


@dataclass(frozen=True)
class MatrixOptions(Options):
    transform: str | None = option(
        str,
        None,
        "The à la carte matrix A, as in v = A · mean. Default: fitted on the corpus.",
        metavar="FILE.npy",
        unset="fitted",
    )
    save_transform: str | None = option(
        str, None, "Save the fitted matrix, for --transform.", metavar="FILE.npy", unset="no"
    )


@dataclass(frozen=True, eq=False)
class Usage:
    """The occurrences that can be embedded."""

    word: str
    """As it was typed."""
    spans: Spans
    own_rows: list[int]
    """The model's rows of the variants that are single words. They are no answers."""
    notes: list[str]


def check_files(options: UsageOptions) -> None:
    files = MatrixOptions.from_values(given_settings(options))
    if files.transform:
        _read_matrix(files.transform)
    if files.save_transform:
        path = _expanded(files.save_transform)
        if path.suffix != ".npy":
            raise UsageError(f"--save-transform takes a name that ends in .npy, not '{path}'.")
        if not os.access(path.parent, os.W_OK):
            raise WvtuiError(f"Cannot write {path}: its folder is missing or read-only.")


def check_set(models: ModelSet, options: UsageOptions) -> None:
    files = MatrixOptions.from_values(given_settings(options))
    if len(models.models) > 1 and (files.transform or files.save_transform):
        raise UsageError(
            f"A matrix belongs to one model's vectors, and {models.name} is a set. Leave out "
            f"--{'' if files.transform else 'save-'}transform, or name one model, such as "
            f"{models.models[0].name}."
        )


def open_text(model: Model, options: UsageOptions, progress: Progress) -> Stream:
    """All of it. `--where` only chooses occurrences, so the matrix is fitted on all text."""
    given, own = _text_settings(options), model_options(model.about)
    if not options.corpus:
        try:
            return own_corpus(model, progress)
        except NoCorpus as error:
            raise WvtuiError(f"{error.cause} Name a corpus before the word.") from error
    with as_files(options.corpus) as paths:
        text = reading_options(model, paths, own, given)
        return (prepare_stream if OWN_PROCESS.get() else open_corpus)(paths, text, progress)


def _text_settings(options: UsageOptions) -> Record:
    names = {one.name for one in TextOptions.declared()} - {"where"}
    return {name: value for name, value in given_settings(options).items() if name in names}


def find_usage(model: Model, stream: Stream, options: UsageOptions, progress: Progress) -> Usage:
    tokenize, typed = stream_tokenizer(stream), _variants(stream, options.word)
    word, where = named(typed, 3), given_settings(options).get("where")
    matches = {one: _matches(stream, one) for one in typed if _is_prefix(stream, one)}
    variants = list(dict.fromkeys(chain.from_iterable(matches.get(one, [one]) for one in typed)))
    is_chosen = chosen_documents(Documents(stream), where) if where else None
    phrases = [ids_of(stream, variant, tokenize) for variant in variants]
    spans, counts = find_spans(stream, phrases, progress)
    absent = [variant for variant, count in zip(variants, counts, strict=True) if not count]
    if not spans:
        near = [
            one for one in near_spellings(model, absent[0]) if stream.words.row(one) is not None
        ]
        hint = f" Did you mean: {', '.join(near)}?" if near else ""
        raise MissingWords(f"'{word}' does not occur in this corpus.{hint}")
    notes = [f"Not in this corpus: {named(absent)}."] if absent else []
    notes += [f"{one} stands for {named(words)}." for one, words in matches.items()]
    if is_chosen is not None and not (spans := spans[is_chosen[spans.documents]]):
        raise MissingWords(f"'{word}' does not occur in any document with {where}.")
    count = len(spans)
    spans = spans.sample(min(MOST_OCCURRENCES, _MOST_VALUES // model.dim))
    if len(spans) < count:
        notes.append(f"Took an even sample of {len(spans):,} of the {count:,} occurrences.")
    if not (is_usable := has_context(model, spans, options.window)).any():
        raise WvtuiError(
            f"{model.name} knows no word within {options.window} tokens of '{word}'. "
            "Check the language and --tokenizer, or widen --window."
        )
    if lacking := np.count_nonzero(~is_usable):
        notes.append(f"Left out {lacking:,} occurrence(s) without a known word in the window.")
    if (share := known_share(model, stream)) < _FEW_KNOWN:
        notes.append(f"{model.name} knows only {share:.0%} of the corpus's tokens.")
    rows = model_rows(model, stream)[[phrase[0] for phrase in phrases if len(phrase) == 1]]
    notes += filter(None, [model.caveat])
    return Usage(word, spans[is_usable], rows[rows != UNKNOWN].tolist(), notes)


def _variants(stream: Stream, typed: str) -> list[str]:
    """Blanks never separate them. A word of the corpus wins over a file of that name."""
    is_list = re.search(r"[,;\[]", typed) or names_file(typed)
    if not is_list or stream.words.row(typed) is not None:
        return [typed.strip()]
    try:
        variants = list(dict.fromkeys(word_list(typed).words))
    except WvtuiError as error:
        raise WvtuiError(f"{error} {_WORD_IS_LAST}") from error
    if not 0 < len(variants) <= _MOST_VARIANTS:
        raise UsageError(
            f"Give from 1 to {_MOST_VARIANTS} words or phrases, not {len(variants):,}. "
            + _WORD_IS_LAST
        )
    return variants


def _is_prefix(stream: Stream, variant: str) -> bool:
    return "*" in variant and stream.words.row(variant) is None


def _matches(stream: Stream, pattern: str) -> list[str]:
    """The corpus's words that `immigr*` stands for. The tokeniser would drop the star unsaid."""
    if not re.fullmatch(r"[^*\s]+\*", pattern):
        raise UsageError(f"A * can only end a single word, as in immigr*; not '{pattern}'.")
    rows = stream.words.rows_starting(pattern[:-1], _MOST_VARIANTS + 1)
    if not rows:
        raise MissingWords(f"No word of this corpus begins with '{pattern[:-1]}'.")
    if len(rows) > _MOST_VARIANTS:
        raise UsageError(f"'{pattern}' matches over {_MOST_VARIANTS} words. Give more letters.")
    return [stream.words[row] for row in rows]


def given_transform(model: Model, options: UsageOptions) -> Transform | None:
    if not (file := given_settings(options).get("transform")):
        return None
    if len(matrix := _read_matrix(file)) != model.dim:
        raise WvtuiError(
            f"{file} is for {len(matrix):,} dimensions, and {model.name} has {model.dim:,}. "
            "A matrix belongs to the vectors that it was fitted on."
        )
    return Transform(matrix)


def transform_for(
    model: Model, stream: Stream, options: UsageOptions, progress: Progress
) -> tuple[Transform, list[str]]:
    """The given matrix or a fitted one, which is saved if that is asked for. Also notes."""
    found = given_transform(model, options) or fit_transform(
        model, stream, options.window, progress
    )
    notes = []
    if (fit := found.fit) and fit.cosine - fit.chance < _POOR_GAIN * (1 - fit.chance):
        notes.append(
            "The matrix fits poorly, so nearest words say little. Fit one on more text with "
            "--save-transform, and give it with --transform."
        )
    if file := given_settings(options).get("save_transform"):
        _save_matrix(_expanded(file), found.matrix)
        notes.append(f"Saved the matrix as {file}.")
    return found, notes


def fit_record(transform: Transform) -> Record | None:
    return asdict(transform.fit) if transform.fit else None


def word_cosines(model: Model, vectors: np.ndarray, usage: Usage, floor: Floor) -> np.ndarray:
    """A row for each vector. NaN for the word itself, and for those below the floor."""
    found = cosines(model, unit(vectors).T.astype(np.float32), floor.end)
    found[~floor.admits(model, slice(floor.end))] = np.nan
    found[[row for row in usage.own_rows if row < floor.end]] = np.nan
    return found.T


def best_words(model: Model, scores: np.ndarray, k: int) -> list[Neighbour]:
    model.check.words(rows := best_rows(scores, k))
    return [Neighbour(model.words[row], row, float(scores[row])) for row in rows]


def _read_matrix(file: str) -> np.ndarray:
    if not (path := file_at(file)):
        raise WvtuiError(f"There is no file '{file}'.")
    try:
        matrix = np.lib.format.open_memmap(path, mode="r")
    except NPY_DAMAGE as error:
        raise WvtuiError(f"{file} is not a whole .npy file. Save it with numpy.save.") from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "fiu":
        raise WvtuiError(
            f"{file} must hold a square matrix of numbers, not {matrix.dtype} of shape "
            f"{matrix.shape}."
        )
    if not np.isfinite(matrix).all() or not matrix.any():
        raise WvtuiError(f"{file} holds only zeros, or values that are not finite.")
    return np.array(matrix, np.float64)


def _save_matrix(path: Path, matrix: np.ndarray) -> None:
    """Another .npy file may be a model's vectors or a published matrix, so none is replaced."""
    if os.path.lexists(path):
        with suppress(WvtuiError):
            if (old := _read_matrix(str(path))).shape == matrix.shape and np.allclose(old, matrix):
                return
        raise WvtuiError(f"{path} exists. Give --save-transform another name, or remove it.")
    with replacing(path) as file:
        np.save(file, matrix)


def _expanded(file: str) -> Path:
    return Path(os.path.expanduser(file))  # noqa: PTH111 (Path's version raises on `~typo`)
