"""Commands that look words up."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer

from wvtui.cli.answers import error_report, print_answer, print_line, remarks
from wvtui.cli.arguments import AsJson, Encoding, Limit, ModelName, Vectors, opened
from wvtui.cli.printing import notify, print_fields, print_json, progress_bar
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.search import exact
from wvtui.engine.search.exact import Answer, Method
from wvtui.engine.search.lookup import find_word
from wvtui.engine.search.query import Query, analogy_query, parse_query
from wvtui.engine.vectors.model import Model

_QUERY_HELP = 'A word, or a sum such as "king - man + woman".'
QueryText = Annotated[str, typer.Argument(metavar="QUERY", help=_QUERY_HELP)]
HowMany = Annotated[int, typer.Option("-k", min=1, help="How many answers.")]
Raw = Annotated[bool, typer.Option("--raw", help="Add vectors as stored, not at unit length.")]
KeepInputs = Annotated[
    bool, typer.Option("--keep-inputs", help="Let the query's own words be answers.")
]
WhichMethod = Annotated[Method, typer.Option(help="3CosAdd or 3CosMul.")]


def nearest(
    model: ModelName,
    query: Annotated[
        str, typer.Argument(help=f"{_QUERY_HELP} `-` reads one a line from standard input.")
    ],
    k: HowMany = 10,
    approximate: Annotated[
        bool, typer.Option("--approximate", help="Use the Annoy index; builds it if need be.")
    ] = False,
    method: WhichMethod = Method.ADD,
    raw: Raw = False,
    keep_inputs: KeepInputs = False,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """List the words nearest to a word or a sum."""
    if approximate and method == Method.MUL:
        raise UsageError("3CosMul has no index. Leave out --approximate or --method mul.")
    found = opened(model, limit, vectors, encoding)
    if query != "-":
        asked = _asked(query, partial(parse_query, found, query, raw=raw), as_json)
        search = _searcher(found, approximate, method)
        print_answer(found, search(asked, k, keep_inputs=keep_inputs), as_json)
        return
    search = _searcher(found, approximate, method)
    notify(found.caveat)
    for line in _input_lines(encoding):
        outcome: Answer | WvtuiError
        try:
            outcome = search(parse_query(found, line, raw=raw), k, keep_inputs=keep_inputs)
        except WvtuiError as error:
            outcome = error
        print_line(found, line, outcome, as_json)
        sys.stdout.flush()  # the asker may be waiting for this answer before it asks again


def analogy(
    model: ModelName,
    a: str,
    b: str,
    c: str,
    k: HowMany = 10,
    method: WhichMethod = Method.ADD,
    raw: Raw = False,
    keep_inputs: KeepInputs = False,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """A is to B as C is to what?"""
    found = opened(model, limit, vectors, encoding)
    asked = _asked(f"{b} - {a} + {c}", partial(analogy_query, found, a, b, c, raw=raw), as_json)
    answer = exact.nearest(found, asked, k, method=method, keep_inputs=keep_inputs)
    print_answer(found, answer, as_json)


def similarity(
    model: ModelName,
    first: QueryText,
    second: QueryText,
    raw: Raw = False,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Give the cosine of two words or sums."""
    found = opened(model, limit, vectors, encoding)
    queries = [parse_query(found, text, raw=raw) for text in (first, second)]
    result = asdict(exact.similarity(*queries))
    notes = [*queries[0].notes, *queries[1].notes, *filter(None, [found.caveat])]
    notify(*notes)
    if as_json:
        print_json(result | remarks(found, notes))
    else:
        print_fields(result)


def vector(
    model: ModelName,
    word: str,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Print a word's vector as it is stored."""
    found = opened(model, limit, vectors, encoding)
    entry = find_word(found, word)
    notes = list(filter(None, [entry.note, found.caveat]))
    notify(*notes)
    # The shortest decimals that read back as the same float32.
    numbers = list(map(str, entry.vector))
    if as_json:
        values = list(map(float, numbers))
        print_json({"word": entry.word, "vector": values} | remarks(found, notes))
    else:
        print("\t".join(numbers))


def _asked(text: str, parse: Callable[[], Query], as_json: bool) -> Query:
    try:
        return parse()
    except WvtuiError as error:
        if as_json:
            print_json(error_report(text, error))
        raise


def _searcher(model: Model, approximate: bool, method: Method) -> Callable[..., Answer]:
    """The index's search if it was asked for and can be had, and otherwise the exact one."""
    if approximate and not model.caveat:
        from wvtui.engine.library.indexing import build_index

        try:
            with progress_bar() as progress:
                index = build_index(model, progress, spot_check=True)
            if index.report.is_accurate:
                return index.nearest
            notify(f"The index finds only {index.report.recall:.0%} of the true neighbours.")
        except WvtuiError as error:
            notify(str(error))
        notify("Searching exactly instead.")
    return partial(exact.nearest, model, method=method)


def _input_lines(encoding: str | None) -> Iterator[str]:
    # Keys need not be valid UTF-8, and a list saved on Windows begins with a byte order mark.
    with open(
        sys.stdin.fileno(),
        encoding=encoding or "utf-8-sig",
        errors="surrogateescape",
        closefd=False,
    ) as lines:
        yield from (line.removesuffix("\n") for line in lines)
