"""Does a model help a classifier? Logistic regression on each text's mean vector."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from itertools import count

import numpy as np

from wvtui.engine.common.display import named, size
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Options, argument, option
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.common.resources import permitted_memory
from wvtui.engine.corpus.tokenizer import Tokenizer, model_tokenizer
from wvtui.engine.evaluation.labelled import Labelled, read_labelled
from wvtui.engine.search.lookup import with_direction
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.report import (
    Column,
    Dots,
    Estimate,
    In,
    Report,
    Row,
    Scale,
    Table,
    Values,
    remarks,
)
from wvtui.engine.studies.study import Study, encoding_option
from wvtui.engine.vectors.model import Model

_CACHED_VALUES, _CACHED_CHUNKS = 1 << 25, 1 << 18


@dataclass(frozen=True, eq=False)
class MeanVectors:
    vectors: np.ndarray
    """One row a text; zeros where it has no known word."""
    empty: int
    """How many texts have none."""
    coverage: float
    """The share of the tokens that have a vector."""


def mean_vectors(model: Model, texts: Sequence[str], progress: Progress) -> MeanVectors:
    """Words count at unit length, as in any sum."""
    tokenize = _tokenizer(model)
    look_up = lru_cache(_CACHED_VALUES // max(model.dim, 100))(partial(_unit_vector, model))
    means, tokens, known, empty = np.zeros((len(texts), model.dim), np.float32), 0, 0, 0
    for place, (text, mean) in enumerate(zip(texts, means, strict=True)):
        progress("averaging texts", place / len(texts))
        words = tokenize(text)
        found = [vector for vector in map(look_up, words) if vector is not None]
        for vector in found:
            mean += vector
        mean /= len(found) or 1
        tokens, known, empty = tokens + len(words), known + len(found), empty + (not found)
    return MeanVectors(means, empty, known / (tokens or 1))


def _tokenizer(model: Model) -> Tokenizer:
    """An imported model's own is unknown, so its keys, such as `n't` and `!`, stay as they are."""
    tokenize = model_tokenizer(model.about, model.folder)
    if model.about.settings:
        return tokenize

    @lru_cache(_CACHED_CHUNKS)
    def split(chunk: str) -> list[str]:
        return tokenize(chunk) if model.words.row(chunk) is None else [chunk]

    return lambda text: [word for chunk in text.split() for word in split(chunk)]


def _unit_vector(model: Model, word: str) -> np.ndarray | None:
    found = with_direction(model, word)
    return found.vector / np.linalg.norm(found.vector) if found else None


MAX_LABELS = 1000
WEIGHT_DECAY = 1e-5
_MOST_STEPS = 300
_BLOCK_VALUES, _FEWEST_ROWS = 1 << 17, 128
_Z_95 = 1.96


@dataclass(frozen=True)
class Probe:
    accuracy: float
    low: float
    high: float
    """The accuracy's 95% Wilson interval."""
    baseline: float
    """The accuracy of always answering `majority`, the most frequent training label."""
    majority: str
    coverage: float
    """The share of the test texts' tokens that have a vector."""
    train_coverage: float
    train_texts: int
    test_texts: int
    labels: list[Record]
    """For each label of the test texts: `label`, `texts`, and the `recall` among them."""
    notes: list[str]


def probe(model: Model, train: Labelled, test: Labelled, progress: Progress = silent) -> Probe:
    labels = _labels(train, test)
    needed = 4 * model.dim * (len(train.texts) + len(test.texts))
    if needed > permitted_memory():
        raise WvtuiError(f"The texts' vectors need {size(needed)} of memory. Use fewer texts.")
    known, tested = (mean_vectors(model, data.texts, progress) for data in (train, test))
    for which, means in (("training", known), ("test", tested)):
        if not means.coverage:
            raise WvtuiError(
                f"{model.name} knows no word of the {which} texts. Check their language."
            )
    place = {label: place for place, label in enumerate(labels)}
    classes = np.array([place[label] for label in train.labels])
    answers = _classify(known.vectors, classes, tested.vectors, progress)

    asked = Counter(test.labels)
    right = Counter(
        label for label, n in zip(test.labels, answers, strict=True) if labels[n] == label
    )
    notes = [*train.notes, *test.notes]
    if unseen := [label for label in asked if label not in place]:
        notes.append(f"No training text has these labels, which count as wrong: {named(unseen)}.")
    if tested.empty:
        notes.append(f"Test texts without a known word, which count too: {tested.empty:,}.")
    if leaked := sum(map(set(train.texts).__contains__, test.texts)):
        notes.append(
            f"{leaked:,} test text(s) are training texts too, which inflates the accuracy."
        )
    return Probe(
        right.total() / asked.total(),
        *_wilson(right.total(), asked.total()),
        asked[labels[0]] / asked.total(),
        labels[0],
        tested.coverage,
        known.coverage,
        len(train.texts),
        len(test.texts),
        [
            {"label": label, "texts": n, "recall": right[label] / n}
            for label, n in asked.most_common()
        ],
        list(dict.fromkeys(filter(None, [*notes, model.caveat]))),
    )


def _labels(train: Labelled, test: Labelled) -> list[str]:
    """The most frequent first."""
    labels = [label for label, _ in Counter(train.labels).most_common()]
    if len(labels) < 2:
        raise WvtuiError(
            f"All training texts have the label '{labels[0]}'. A classifier needs two."
        )
    if len(labels) > min(MAX_LABELS, max(10, len(train.labels) // 2)):
        raise WvtuiError(
            f"The {len(train.labels):,} training texts have {len(labels):,} labels, such as "
            f"{labels[0][:40]!r}. A probe takes up to {MAX_LABELS:,}, with several texts for each. "
            "If that is the wrong column, name the right one with --label-field."
        )
    if set(labels).isdisjoint(test.labels):
        raise WvtuiError(
            f"The files share no label: one has {named(labels[:5])}, "
            f"and the other {named(list(dict.fromkeys(test.labels))[:5])}. Spell them alike."
        )
    return labels


def _classify(
    train: np.ndarray, classes: np.ndarray, test: np.ndarray, progress: Progress
) -> list[int]:
    """Centres both tables in place, which leaves the optimum and shortens the way to it."""
    mean = train.mean(axis=0, dtype=np.float64).astype(np.float32)
    train -= mean
    test -= mean
    weights, biases = fit_logistic(train, classes, progress)
    best = [(test[rows] @ weights + biases).argmax(axis=1) for rows in _blocks(test, len(biases))]
    answers: list[int] = np.concatenate(best).tolist()
    return answers


def fit_logistic(
    features: np.ndarray, classes: np.ndarray, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Multinomial logistic regression by L-BFGS: a column of weights and a bias for each class.

    Minimises the mean cross-entropy + WEIGHT_DECAY × |weights|² / 2.
    """
    from scipy.optimize import minimize  # half a second that bad input need not pay
    from scipy.special import log_softmax
    from threadpoolctl import threadpool_limits

    shape, passes = (features.shape[1] + 1, int(classes.max()) + 1), count(1)

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        progress(f"fitting, pass {next(passes)}", None)
        weights, biases = flat.reshape(shape)[:-1], flat.reshape(shape)[-1]
        loss, gradient, narrow = 0.0, np.zeros(shape), weights.T.astype(features.dtype)
        for rows in _blocks(features, len(biases)):
            # A column for each text: numpy sums across a few long rows much faster.
            block, wanted = features[rows], (classes[rows], np.arange(len(classes[rows])))
            logs = log_softmax(narrow @ block.T + biases[:, None], axis=0)
            errors = np.exp(logs)
            errors[wanted] -= 1
            loss -= logs[wanted].sum()
            gradient[:-1] += (errors.astype(features.dtype) @ block).T
            gradient[-1] += errors.sum(axis=1)
        gradient /= len(features)
        gradient[:-1] += WEIGHT_DECAY * weights
        return loss / len(features) + WEIGHT_DECAY * np.square(weights).sum() / 2, gradient.ravel()

    limits = {"maxiter": _MOST_STEPS, "ftol": 1e-12, "gtol": 1e-7}
    start = np.zeros(math.prod(shape))
    # OpenBLAS's threads spin for each other, which on a busy machine takes over ten times as long.
    with threadpool_limits(1, user_api="blas"):
        found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=limits)
    layer = found.x.reshape(shape).astype(features.dtype)
    return layer[:-1], layer[-1]


def _blocks(features: np.ndarray, classes: int) -> list[slice]:
    """So many rows at once that they and their scores stay in the processor's cache."""
    height = max(_FEWEST_ROWS, _BLOCK_VALUES // (features.shape[1] + classes))
    return [slice(start, start + height) for start in range(0, len(features), height)]


def _wilson(right: int, total: int) -> tuple[float, float]:
    centre = right + _Z_95**2 / 2
    reach = _Z_95 * math.sqrt(right * (total - right) / total + _Z_95**2 / 4)
    return max(0, (centre - reach) / (total + _Z_95**2)), min(
        1, (centre + reach) / (total + _Z_95**2)
    )


_FIELD = "by name, or by number from 1. Default: found by the header or the content."
_LABELS_SHOWN = 20


@dataclass(frozen=True)
class ProbeOptions(Options):
    train: str = argument(str, "A table of texts and labels, to fit on.")
    test: str = argument(str, "Another such file, to measure on.")
    text_field: str | None = option(str, None, f"The texts' column, {_FIELD}")
    label_field: str | None = option(str, None, f"The labels' column, {_FIELD}")
    encoding: str | None = encoding_option()


def run(model: Model, options: ProbeOptions, progress: Progress) -> Report:
    progress("reading", None)
    fields = options.text_field, options.label_field, options.encoding
    train, test = (read_labelled(file, *fields) for file in (options.train, options.test))
    found = probe(model, train, test, progress)
    summary = [
        Column("accuracy", ".4f"),
        Column("low", ".3f", "95% from"),
        Column("high", ".3f", "95% to"),
        Column("baseline", ".4f"),
        Column("majority", title="baseline's label", shown=~In.PIPE),
        Column("coverage", ".1%", "test tokens known"),
        Column("train_texts", ","),
        Column("test_texts", ","),
    ]
    columns = [Column("label", last=True), Column("recall", ".3f"), Column("texts", ",")]
    labels = Table("labels", "By label", columns, found.labels, In.FILE | In.JSON)
    title = labels.title if len(found.labels) <= _LABELS_SHOWN else "The most frequent labels"
    shown = Table("labels", title, columns, found.labels[:_LABELS_SHOWN], In.SCREEN)
    values, recall = Values(summary, asdict(found)), Scale("Recall", reach=1)
    return Report(
        [values, labels, shown],
        [
            _accuracy_figure(model, found),
            Dots("labels", shown, "label", "recall", recall),
        ],
        found.notes,
        remarks(model),
        estimates=[
            Estimate(values, "accuracy", Scale("Accuracy, with its 95% interval"), bounds=(0, 1)),
            Estimate(labels, "recall", recall, ("label",), (0, 1)),
        ],
    )


def _accuracy_figure(model: Model, found: Probe) -> Dots:
    rows: list[Row] = [
        {
            "classifier": model.name,
            "accuracy": found.accuracy,
            "low": found.low,
            "high": found.high,
        },
        {
            "classifier": f"always '{found.majority}'",
            "accuracy": found.baseline,
            "low": None,
            "high": None,
        },
    ]
    columns = [Column("classifier"), *(Column(key, ".3f") for key in ("accuracy", "low", "high"))]
    table = Table("accuracy", "Accuracy", columns, rows, In.FILE)
    scale = Scale("Accuracy, with its 95% interval")
    return Dots("accuracy", table, "classifier", "accuracy", scale, low="low", high="high")


STUDY = Study(
    question="Can it classify texts?",
    help="Fit a classifier on texts' mean vectors, and give its accuracy.",
    options=ProbeOptions,
    run=run,
)
