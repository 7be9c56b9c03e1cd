"""How the lookup commands print their answers."""

from dataclasses import asdict
from typing import Any

from wvtui.cli.printing import Column, notify, print_json, print_table
from wvtui.engine.common.display import bar, visible
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.search.exact import Answer, Neighbour
from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.model import Model


def print_answer(model: Model, answer: Answer, as_json: bool) -> None:
    notify(*answer.notes)
    if as_json:
        print_json(_report(model, answer))
        return
    rows, left_out = list(map(_row, answer.neighbours)), list(map(_row, answer.left_out))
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


def print_line(model: Model, query: str, outcome: Answer | WvtuiError, as_json: bool) -> None:
    """One line whatever the outcome, so that the output lines up with a file of queries."""
    answer = outcome if isinstance(outcome, Answer) else None
    if as_json:
        print_json(_report(model, answer) if answer else error_report(query, outcome))
        return
    notify(*(answer.query.notes if answer else [str(outcome)]))
    words = [neighbour.word for neighbour in answer.neighbours] if answer else []
    print("\t".join(map(visible, [query, *words])))


def error_report(query: str, error: object) -> Record:
    return {"query": query, "error": str(error), "suggestions": getattr(error, "suggestions", [])}


def remarks(model: Model, notes: list[str]) -> Record:
    return {"partial": model.progress < 1, "notes": notes}


def _report(model: Model, answer: Answer) -> Record:
    return {
        "query": answer.query.text,
        "keys": [term.found.word for term in answer.query.terms],
        "exact": answer.exact,
        "neighbours": list(map(_row, answer.neighbours)),
        "left_out": list(map(_row, answer.left_out)),
    } | remarks(model, answer.notes)


def _row(neighbour: Neighbour) -> dict[str, Any]:
    fields = asdict(neighbour)
    return {key: value for key, value in fields.items() if value is not None and key != "row"}
