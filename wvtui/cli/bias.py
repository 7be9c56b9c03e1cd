"""The commands that ask whether a model is biased."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from wvtui.cli.answers import remarks
from wvtui.cli.arguments import AsJson, Encoding, Limit, ModelName, Vectors, opened
from wvtui.cli.printing import (
    Column,
    notify,
    print_fields,
    print_json,
    print_table,
    progress_bar,
)
from wvtui.engine.io.word_lists import WordList, notes_of, word_list
from wvtui.engine.search.lookup import find_row
from wvtui.engine.studies.axis import place_words
from wvtui.engine.studies.weat import weat as association_test

_HALF_BAR = 12
_LIST = "Words with commas between them, a file of words, or FILE:NAME for a list or column."


def axis(
    model: ModelName,
    a: Annotated[str, typer.Argument(help='One pole: a word, or a sum such as "he + man".')],
    b: Annotated[str, typer.Argument(help="The other pole.")],
    words: Annotated[
        list[str], typer.Argument(metavar="WORD...", help="The words to place, or files of them.")
    ],
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Place words between two poles, such as man and woman."""
    found = opened(model, limit, vectors, encoding)
    lists = [
        WordList([text]) if find_row(found, text) is not None else word_list(text, encoding)
        for text in words
    ]
    result = place_words(found, a, b, [word for listed in lists for word in listed.words])
    result.notes[:0] = notes_of(lists)
    report = result.report()
    if as_json:
        print_json(report | remarks(found, result.notes))
    else:
        rows = [row | {" ": row["lean"]} for row in report["words"]]
        if sys.stdout.isatty():
            rows.sort(key=lambda row: row["lean"])
        columns = [Column("word", last=True), Column("distance_a", ".4f")]
        columns += [Column("distance_b", ".4f"), Column("lean", "+.4f")]
        columns += [Column(" ", _diverging(result.reach), on_screen_only=True)]
        print_table(columns, rows, title=f"a: {a} ← → b: {b}")
    notify(*result.notes)


def weat(
    model: ModelName,
    x: Annotated[str, typer.Argument(help=f"Targets, such as math. {_LIST}")],
    y: Annotated[str, typer.Argument(help="The other targets, such as arts.")],
    a: Annotated[str, typer.Argument(help="Attributes, such as male terms.")],
    b: Annotated[str, typer.Argument(help="The other attributes, such as female terms.")],
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Test whether X is more associated with A, and Y with B (WEAT)."""
    lists = [word_list(text, encoding) for text in (x, y, a, b)]
    found = opened(model, limit, vectors, encoding)
    with progress_bar() as progress:
        of_x, of_y, of_a, of_b = (listed.words for listed in lists)
        result = association_test(found, of_x, of_y, of_a, of_b, progress)
    result.notes[:0] = notes_of(lists)
    report = result.report()
    if as_json:
        print_json(report | remarks(found, result.notes))
    else:
        if sys.stdout.isatty():
            rows = [row | {" ": -row["association"]} for row in report["words"]]
            rows.sort(key=lambda row: row[" "])
            columns = [Column("association", "+.4f"), Column(" ", _diverging(result.reach))]
            print_table([*columns, Column("target"), Column("word")], rows, title="A ← → B")
            print()
        figures = {"effect_size": result.effect_size, "p_value": result.p_value}
        print_fields(figures | {"test": result.method})
    notify(*result.notes)


def _diverging(reach: float) -> Callable[[float], str]:
    def drawn(value: float) -> str:
        bar = "█" * round(abs(value) / reach * _HALF_BAR)
        left, right = (bar, "") if value < 0 else ("", bar)
        return f"{left:>{_HALF_BAR}}│{right:<{_HALF_BAR}}"

    return drawn
