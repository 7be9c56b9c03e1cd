"""The automatic frequency floor against other floors, on a model that has counts.

Every pair and question that the model knows is asked, so an answer below the floor is a miss.
"""

import argparse
import random
from collections.abc import Sequence

import numpy as np

from benchmarks.neighbours import neighbour_scores, partners_in
from benchmarks.reporting import Report
from wvtui.engine.evaluation.benchmarks import load_benchmarks
from wvtui.engine.evaluation.items import Benchmark, Pairs
from wvtui.engine.library.opening import open_model
from wvtui.engine.search.exact import nearest
from wvtui.engine.search.floor import AUTO, MinCount, floor_of
from wvtui.engine.search.lookup import find_row
from wvtui.engine.search.query import analogy_query
from wvtui.engine.vectors.model import Model

_FLOORS = (10, 20, 30, 50, 100, 200)
_MOST_QUESTIONS = 3000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("benchmarks", nargs="*", help="rated pairs and analogies; names or files")
    given = parser.parse_args()
    model, benchmarks = open_model(given.model), load_benchmarks(given.benchmarks)
    if model.counts is None:
        parser.error(f"{model.name} has no counts")
    partners, questions = partners_in(model, benchmarks), _questions(model, benchmarks)
    if not partners or not questions:
        parser.error("the model must know some rated pairs, and some analogies")
    report = Report()
    report.note(
        "tokens, pairs, questions", f"{model.counts.sum():,}, {len(partners)}, {len(questions)}"
    )
    automatic = floor_of(model, AUTO).min_count
    for floor in [
        None,
        *(n for n in sorted({*_FLOORS, automatic or 10}) if n <= model.counts.max()),
    ]:
        found, rare = neighbour_scores(model, partners, floor)
        right = np.mean([_is_right(model, question, floor) for question in questions])
        report.note(
            f"{floor or 'no floor'}{' (auto)' if floor == automatic else ''}",
            f"{floor_of(model, floor).words:,} words, partner {found:.3f}, rare share {rare:.2f}, "
            f"analogies {right:.3f}",
        )
    report.finish()


def _questions(model: Model, benchmarks: Sequence[Benchmark]) -> list[tuple[str, ...]]:
    asked = [q[1:] for one in benchmarks if not isinstance(one, Pairs) for q in one.questions]
    known = {word for word in set().union(*asked) if find_row(model, word) is not None}
    asked = [words for words in asked if known.issuperset(words)]
    return random.Random(0).sample(asked, min(len(asked), _MOST_QUESTIONS))


def _is_right(model: Model, question: tuple[str, ...], floor: MinCount) -> bool:
    answer = nearest(model, analogy_query(model, *question[:3]), 1, min_count=floor)
    return [n.row for n in answer.neighbours] == [find_row(model, question[3])]


if __name__ == "__main__":
    main()
