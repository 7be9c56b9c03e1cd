"""What the form says of a set before it starts: its runs and its groups."""

from collections.abc import Iterator

from textual.content import Content

from wvtui.app.text import MUTED, joined, lines, literal, warnings, wrapped
from wvtui.engine.common.display import amount
from wvtui.engine.corpus.documents import Group
from wvtui.engine.training.design import Design
from wvtui.engine.training.groups import GroupPreview

_SHORTEST_ENTRY = 10
_GROUP_LINES = {False: 3, True: 8}


def runs_outline(runs: int, groups: int, design: Design) -> Content:
    """Such as `60 runs: 6 groups × 10 bootstrap replicates`."""
    settings = runs // design.repeats // max(groups, 1)
    kind = "bootstrap replicates" if design.bootstrap else "seeds"
    counts = {"groups": groups, "settings": settings, kind: design.repeats}
    factors = " × ".join(f"{count} {noun}" for noun, count in counts.items() if count > 1)
    return joined([literal(f"{runs} runs", "bold"), factors], ": ")


def preview_lines(preview: GroupPreview, width: int, *, has_room: bool) -> Content:
    """Of more groups than fit, the first ones and the last are listed."""
    most_lines = _GROUP_LINES[has_room]
    # The first one names the units.
    entries = [_entry(group, width, has_units=not n) for n, group in enumerate(preview.groups)]
    widest = max((entry.cell_length for entry in entries[1:]), default=0)

    def layouts() -> Iterator[list[Content]]:
        yield [entry.pad_right(max(widest - entry.cell_length, 0)) for entry in entries]
        yield entries
        for kept in reversed(range(min(len(entries) - 2, most_lines * width // _SHORTEST_ENTRY))):
            rest = literal(f"… {len(entries) - kept - 1} more …", MUTED)
            yield [*entries[:kept], rest, entries[-1]]

    texts = (wrapped(layout, width) for layout in layouts())
    listed = next(text for text in texts if text.plain.count("\n") < most_lines)
    notices = [warnings([notice]) for notice in preview.notices]
    return lines(listed, joined(notices, "\n" if has_room else " "))


def _entry(group: Group, width: int, *, has_units: bool) -> Content:
    tokens, documents = (" tokens", " documents") if has_units else ("", "")
    documents = documents.removesuffix("s") if group.documents == 1 else documents
    value = literal(group.value, "bold").truncate(width // 2, ellipsis=True)
    sizes = f"{amount(group.tokens)}{tokens} in {group.documents:,}{documents}"
    return joined([value, literal(sizes, MUTED)], " ")
