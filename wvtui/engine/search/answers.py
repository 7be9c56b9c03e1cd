"""What a search returns, whichever way it found its candidates."""

from dataclasses import dataclass

import numpy as np

from wvtui.engine.search.query import Query
from wvtui.engine.vectors.model import Model


@dataclass(frozen=True)
class Neighbour:
    word: str
    row: int
    similarity: float
    """The cosine with the query's sum."""
    score: float | None = None
    """3CosMul's score, where that decided the order."""
    count: int | None = None


@dataclass(frozen=True)
class Answer:
    query: Query
    neighbours: list[Neighbour]
    exact: bool
    left_out: list[Neighbour]
    """The sum's own words that would have beaten every neighbour. Displays show them dimmed."""
    notes: list[str]
    """What the reader must know: another key was used, or the run is unfinished."""


def compose_answer(
    model: Model,
    query: Query,
    ranked: list[int],
    k: int,
    *,
    exact: bool,
    keep_inputs: bool,
    scores: np.ndarray | None = None,
) -> Answer:
    """Make the answer from the best rows, best first and with the query's own among them."""
    inputs = set() if keep_inputs else query.rows
    rows = [row for row in ranked if row not in inputs][:k]
    # That a single word is nearest to itself teaches nothing.
    winners = ranked[: ranked.index(rows[0])] if rows and len(query.terms) > 1 else []

    def described(chosen: list[int]) -> list[Neighbour]:
        cosines = np.clip(model.unit_vectors(chosen) @ query.direction, -1, 1).tolist()
        return [
            Neighbour(
                model.words[row],
                row,
                cosine,
                None if scores is None else float(scores[row]),
                None if model.counts is None else int(model.counts[row]),
            )
            for row, cosine in zip(chosen, cosines, strict=True)
        ]

    notes = query.notes + ([model.caveat] if model.caveat else [])
    return Answer(query, described(rows), exact, described(winners), notes)
