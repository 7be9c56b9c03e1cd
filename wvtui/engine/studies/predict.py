"""The words that a model expects around a word, read from its output layer."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Options, argument, option
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.unigram import WORD2VEC_EXPONENT, noise_distribution
from wvtui.engine.search.exact import best_rows
from wvtui.engine.search.lookup import find_word
from wvtui.engine.studies.report import Column, Dots, Estimate, Report, Row, Scale, Table, remarks
from wvtui.engine.studies.study import Study, k_option
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.store import as_trained, table

_OVERRATED = "Models overrate how often a word stands beside itself, often many times over."


@dataclass(frozen=True)
class Likely:
    word: str
    probability: float


@dataclass(frozen=True)
class Prediction:
    word: str
    words: list[Likely]
    notes: list[str]
    chances: np.ndarray = field(compare=False, repr=False)
    """Of all words, by their rows."""


def can_predict(model: Model) -> bool:
    has_outputs = model.about.has_table("context") or model.about.has_table("nodes")
    return has_outputs and not model.about.has_table("singular-values")


def predict(model: Model, word: str, k: int = 10, *, others: bool = False) -> Prediction:
    if not can_predict(model):
        raise WvtuiError(
            f"{model.name} has no output layer to predict from: imported vectors, SVD and "
            "ensembles keep none. Train a model with another algorithm."
        )
    model = as_trained(model)
    found = find_word(model, word)
    vector = table(model, "word")[found.row] if model.about.has_table("word") else found.vector
    chances = context_chances(model, vector)
    is_left_out = others and found.row is not None
    if is_left_out:
        chances[found.row] = 0
        chances /= chances.sum() or 1
    rows = [row for row in best_rows(chances, k) if not (is_left_out and row == found.row)]
    model.check.words(rows)
    words = [Likely(model.words[row], float(chances[row])) for row in rows]
    return Prediction(found.word, words, list(filter(None, [found.note, model.caveat])), chances)


def context_chances(model: Model, vector: np.ndarray) -> np.ndarray:
    """A distribution over the vocabulary, of the text as training saw it: after subsampling."""
    if not model.about.has_table("positions"):
        return _chances(model, vector)
    # Windows are cut short at random, so the nearer a place, the more often it counts.
    positions = table(model, "positions")
    rising = np.arange(1, len(positions) // 2 + 1)
    shares = np.concatenate((rising, rising[::-1])) / (2 * rising.sum())
    mixed = np.zeros(len(model))
    for share, weights in zip(shares, positions, strict=True):
        mixed += share * _chances(model, vector * weights)
    return mixed


def _chances(model: Model, vector: np.ndarray) -> np.ndarray:
    if model.about.has_table("nodes"):
        return _leaf_chances(table(model, "tree"), table(model, "nodes") @ vector)
    scores = (table(model, "context") @ vector).astype(np.float64)
    if model.about.has_table("biases"):  # GloVe's score is a log count
        scores += table(model, "biases")[:, 1]
    elif model.counts is not None and model.about.settings.get("objective") != "softmax":
        # Negative sampling learns how much likelier a word is than it would be as noise.
        model.check.table("counts")
        exponent = model.about.settings.get("ns_exponent", WORD2VEC_EXPONENT)
        scores += np.log(noise_distribution(model.counts, exponent))
    chances: np.ndarray = np.exp(scores - scores.max())
    return chances / float(chances.sum())


def _leaf_chances(tree: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Multiplies the branches' chances along every path at once, doubling the reach each time."""
    words, root = len(tree) // 2 + 1, len(tree)
    parents, branches = np.divmod(tree, 2)
    logs = np.append(-np.logaddexp(0, scores[parents] * (2 * branches - 1)), 0)
    above = np.append(words + parents, root)
    while (above != root).any():
        logs, above = logs + logs[above], above[above]
    return np.asarray(np.exp(logs[:words]))


@dataclass(frozen=True)
class PredictOptions(Options):
    word: str = argument(str, "The word in the middle.", is_words=True)
    k: int = k_option(10, "How many words.")
    others: bool = option(bool, False, "Leave the word itself out, and rescale the others to 100%.")


def run(model: Model, options: PredictOptions, progress: Progress) -> Report:
    found = predict(model, options.word, options.k, others=options.others)
    columns = [Column("word", last=True), Column("probability", ".2%")]
    rows = list(map(asdict, found.words))
    caption = _OVERRATED if found.words and found.words[0].word == found.word else ""
    table = Table("words", f"Around {found.word}", columns, rows, caption=caption)
    scale = Scale(f"The model's probability around {found.word}")
    figure = Dots("words", table, "word", "probability", scale)

    def measure(words: Sequence[str]) -> list[Row]:
        known = ((word, row) for word in words if (row := model.words.row(word)) is not None)
        return [asdict(Likely(word, float(found.chances[row]))) for word, row in known]

    estimate = Estimate(table, "probability", scale, ("word",), (0, 1), measure)
    details = {"word": found.word} | remarks(model)
    return Report([table], [figure], found.notes, details, estimates=[estimate])


STUDY = Study(
    question="What stands around it?",
    help="List the words that a trained model expects around a word.",
    options=PredictOptions,
    run=run,
    takes_model_options=False,
)
