"""Does a model help a classifier? Logistic regression on each text's mean vector."""

import math
from collections import Counter
from dataclasses import asdict, dataclass

import numpy as np

from wvtui.engine.analysis.mean_vectors import mean_vectors
from wvtui.engine.analysis.word_lists import named
from wvtui.engine.evaluation.labelled import Labelled
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.display import size
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.progress import Progress, silent
from wvtui.engine.workspace.records import Record
from wvtui.engine.workspace.resources import permitted_cpus, permitted_memory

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

    from wvtui.engine.analysis import logistic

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
