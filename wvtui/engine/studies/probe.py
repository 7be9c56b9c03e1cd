"""Does a model help a classifier? Logistic regression on each text's mean vector."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache, partial

import numpy as np

from wvtui.engine.common.display import size
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.common.resources import permitted_cpus, permitted_memory
from wvtui.engine.corpus.tokenizer import Tokenizer
from wvtui.engine.corpus.typed_text import model_tokenizer
from wvtui.engine.evaluation.labelled import Labelled, read_labelled
from wvtui.engine.jobs.child import run_job
from wvtui.engine.search.lookup import named, with_direction
from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.store import open_address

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
    if model.about.get("settings"):
        return tokenize

    @lru_cache(_CACHED_CHUNKS)
    def split(chunk: str) -> list[str]:
        return tokenize(chunk) if model.words.row(chunk) is None else [chunk]

    return lambda text: [word for chunk in text.split() for word in split(chunk)]


def _unit_vector(model: Model, word: str) -> np.ndarray | None:
    found = with_direction(model, word)
    return found.vector / np.linalg.norm(found.vector) if found else None


MAX_LABELS = 1000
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

    def report(self) -> Record:
        return asdict(self)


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
        notes.append(f"Test texts that are training texts too, which flatters: {leaked:,}.")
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
    progress("loading torch", None)
    import torch  # seconds, which bad input and the workbench must not pay

    from wvtui.engine.studies import logistic

    torch.set_num_threads(min(torch.get_num_threads(), permitted_cpus()))
    known, tested = torch.from_numpy(train), torch.from_numpy(test)
    mean = known.mean(dim=0)
    for table in (known, tested):
        table.sub_(mean)
    layer = logistic.fit(known, torch.from_numpy(classes), progress)
    return logistic.predict(layer, tested).tolist()


def _wilson(right: int, total: int) -> tuple[float, float]:
    centre = right + _Z_95**2 / 2
    reach = _Z_95 * math.sqrt(right * (total - right) / total + _Z_95**2 / 4)
    return max(0, (centre - reach) / (total + _Z_95**2)), min(
        1, (centre + reach) / (total + _Z_95**2)
    )


def probe_files(
    model: Model,
    train: str,
    test: str,
    *,
    text_field: str | None = None,
    label_field: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Probe:
    files, fields = [train, test], [text_field, label_field, encoding]
    job = f"{__name__}:probe_job"
    return Probe(**run_job(job, progress, address=model.address, files=files, fields=fields))


def probe_job(
    address: Record, files: list[str], fields: list[str | None], progress: Progress
) -> Record:
    model = open_address(address)
    progress("reading", None)
    train, test = (read_labelled(file, *fields) for file in files)
    return probe(model, train, test, progress).report()
