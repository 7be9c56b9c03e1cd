"""Commands that look words up."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from wvtui.cli.arguments import AsJson, ModelName, opened
from wvtui.cli.printing import Column, notify, print_fields, print_json, print_table
from wvtui.engine.search import exact
from wvtui.engine.search.answers import Answer, Neighbour
from wvtui.engine.search.exact import Method
from wvtui.engine.search.lookup import find_word
from wvtui.engine.search.query import analogy_query, parse_query
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.display import bar

QueryText = Annotated[
    str, typer.Argument(metavar="QUERY", help='A word, or a sum such as "king - man + woman".')
]
HowMany = Annotated[int, typer.Option("-k", min=1, help="How many answers.")]
Raw = Annotated[bool, typer.Option("--raw", help="Add vectors as stored, not at unit length.")]
KeepInputs = Annotated[
    bool, typer.Option("--keep-inputs", help="Let the query's own words be answers.")
]
WhichMethod = Annotated[Method, typer.Option(help="3CosAdd or 3CosMul.")]


def nearest(
    model: ModelName,
    query: QueryText,
    k: HowMany = 10,
    method: WhichMethod = Method.ADD,
    raw: Raw = False,
    keep_inputs: KeepInputs = False,
    as_json: AsJson = False,
) -> None:
    """List the words nearest to a word or a sum."""
    found = opened(model)
    asked = parse_query(found, query, raw=raw)
    _print(found, exact.nearest(found, asked, k, method=method, keep_inputs=keep_inputs), as_json)


def analogy(
    model: ModelName,
    a: str,
    b: str,
    c: str,
    k: HowMany = 10,
    method: WhichMethod = Method.ADD,
    raw: Raw = False,
    keep_inputs: KeepInputs = False,
    as_json: AsJson = False,
) -> None:
    """A is to B as C is to what?"""
    found = opened(model)
    asked = analogy_query(found, a, b, c, raw=raw)
    _print(found, exact.nearest(found, asked, k, method=method, keep_inputs=keep_inputs), as_json)


def similarity(
    model: ModelName, first: QueryText, second: QueryText, raw: Raw = False, as_json: AsJson = False
) -> None:
    """Give the cosine of two words or sums."""
    found = opened(model)
    queries = [parse_query(found, text, raw=raw) for text in (first, second)]
    result = asdict(exact.similarity(*queries))
    notes = [*queries[0].notes, *queries[1].notes, *filter(None, [found.caveat])]
    notify(*notes)
    if as_json:
        print_json(result | _remarks(found, notes))
    else:
        print_fields(result)


def vector(model: ModelName, word: str, as_json: AsJson = False) -> None:
    """Print a word's vector as it is stored."""
    found = opened(model)
    entry = find_word(found, word)
    notes = list(filter(None, [entry.note, found.caveat]))
    notify(*notes)
    # The shortest decimals that read back as the same float32.
    numbers = list(map(str, entry.vector))
    if as_json:
        values = list(map(float, numbers))
        print_json({"word": entry.word, "vector": values} | _remarks(found, notes))
    else:
        print("\t".join(numbers))


def _print(model: Model, answer: Answer, as_json: bool) -> None:
    notify(*answer.notes)
    rows, left_out = list(map(_row, answer.neighbours)), list(map(_row, answer.left_out))
    if as_json:
        keys = [term.found.word for term in answer.query.terms]
        report = {"query": answer.query.text, "keys": keys, "exact": answer.exact}
        print_json(
            report | {"neighbours": rows, "left_out": left_out} | _remarks(model, answer.notes)
        )
        return
    columns = [Column("word", last=True), Column("similarity", ".4f")]
    columns += [
        Column(key, style)
        for key, style in (("score", ".4f"), ("count", ","))
        if rows and key in rows[0]
    ]
    print_table(
        [*columns, Column(" ", lambda share: bar(share, 12).ljust(12), on_screen_only=True)],
        [row | {" ": row["similarity"]} for row in rows],
        title=answer.query.text + ("" if answer.exact else "  (approximate)"),
        dimmed=[
            row | {" ": row["similarity"], "word": f"{row['word']}  (in the query)"}
            for row in left_out
        ],
    )


def _row(neighbour: Neighbour) -> dict[str, Any]:
    fields = asdict(neighbour)
    return {key: value for key, value in fields.items() if value is not None and key != "row"}


def _remarks(model: Model, notes: list[str]) -> dict[str, Any]:
    return {"partial": model.progress < 1, "notes": notes}
