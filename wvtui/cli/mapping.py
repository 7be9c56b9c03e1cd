"""The command that draws words on a plane."""

import shutil
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from wvtui.cli.answers import remarks
from wvtui.cli.arguments import AsJson, Encoding, Limit, ModelName, Vectors, opened
from wvtui.cli.printing import Column, notify, print_json, print_table
from wvtui.engine.search import exact
from wvtui.engine.search.query import parse_query
from wvtui.engine.studies.pca import (
    MAX_MAP_WORDS,
    Projection,
    listed_words,
    map_neighbourhood,
    map_words,
)

_WORDS_HELP = "One word or sum, for its neighbourhood; or several words, for just those."


def draw_map(
    model: ModelName,
    words: Annotated[list[str], typer.Argument(help=_WORDS_HELP)],
    k: Annotated[
        int, typer.Option("-k", min=1, max=MAX_MAP_WORDS, help="How many neighbours.")
    ] = 30,
    draw: Annotated[bool, typer.Option("--draw", help="Draw into a pipe or file too.")] = False,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Map a word's neighbourhood, or a list of words."""
    found = opened(model, limit, vectors, encoding)
    listed = listed_words(found, ", ".join(words)) if any("," in word for word in words) else words
    if len(listed) > 1:
        projection = map_words(found, listed)
    else:
        query = parse_query(found, words[0])
        projection = map_neighbourhood(found, query, exact.nearest(found, query, k).neighbours)
    notify(*projection.notes)
    points = list(map(asdict, projection.points))
    if as_json:
        shares = {"variance": projection.variance, "variance_shown": sum(projection.variance)}
        report = {"words": points, **shares, "missing": projection.missing}
        print_json(report | remarks(found, projection.notes))
    elif draw or sys.stdout.isatty():
        _draw(projection, has_query=len(listed) < 2)
    else:
        notify(f"The two axes show {projection.caption}.")
        print_table([Column("word"), Column("x"), Column("y")], points)


def _draw(projection: Projection, *, has_query: bool) -> None:
    from rich.console import Console
    from rich.panel import Panel
    from rich.text import Text

    from wvtui.render.text_map import draw, sense_looks

    columns, rows = shutil.get_terminal_size()
    width = min(max(columns, 20), 140)
    height = max(min(rows - 5, width // 3), 5)
    drawing = draw(projection.points, width - 4, height, sense_looks([]) if has_query else None)
    picture = Text("\n", no_wrap=True).join(drawing.lines)
    frame = Panel(picture, subtitle=projection.caption, border_style="dim", height=height + 2)
    Console(width=width).print(frame)
    if drawing.unlabelled:
        notify(f"No room for the labels of: {', '.join(drawing.unlabelled)}.")
