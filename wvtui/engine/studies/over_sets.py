"""A study of one model, run on every member of a set. Groups stand side by side.

The study only marks its estimates. What it does not mark, such as a map or corpus lines, cannot
be averaged, and comes from each group's first replicate.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wvtui.engine.common.display import named
from wvtui.engine.common.progress import Progress
from wvtui.engine.library.model_sets import ModelSet
from wvtui.engine.search.lookup import MissingWords
from wvtui.engine.storage.records import Record
from wvtui.engine.studies import replicates
from wvtui.engine.studies.report import (
    Column,
    Dots,
    Estimate,
    Figure,
    In,
    Lines,
    Lists,
    Report,
    Row,
    Scale,
    Table,
    Values,
)
from wvtui.engine.vectors.model import Model

Part = Table | Values

_MOST_LINES = 8
"""More lines in one figure cannot be told apart."""


@dataclass(frozen=True)
class _Group:
    label: str
    members: int
    reports: list[Report]
    """Those of the replicates that have the words."""
    example: str
    """The name of the first of those."""
    error: MissingWords | None

    def estimates(self, name: str) -> list[Estimate]:
        return [e for report in self.reports for e in report.estimates if e.part.name == name]


def run_over(
    models: ModelSet, run: Callable[[Model, Progress], Report], progress: Progress
) -> Report:
    groups = _run_all(models, run, progress)
    answered = [group for group in groups if group.reports]
    if not answered:
        assert groups[0].error
        raise groups[0].error
    estimates = {e.part.name: e for group in answered[::-1] for e in group.reports[0].estimates}
    pooled = {
        name: [replicates.pooled_rows(own) if (own := g.estimates(name)) else [] for g in groups]
        for name in estimates
    }
    parts, figures = list[Part](), list[Figure]()
    first = answered[0].reports[0]
    shown = In.SCREEN | In.FILE if _is_supplement(first) else ~In.JSON
    for name, estimate in estimates.items():
        if models.has_groups:
            tables, drawn = _side_by_side(models, groups, estimate, pooled[name], shown)
            shown = In.FILE  # a further table of all groups would bury the main one
        else:
            tables, drawn = _alone(models, groups[0], estimate, pooled[name][0], shown)
        parts, figures = [*parts, *tables], [*figures, *drawn]
    examples, pictures = _examples(models, answered)
    notes = _notes(
        models, groups, next(iter(estimates.values()), None), has_examples=bool(examples)
    )
    records = [
        _record(group, {name: rows[number] for name, rows in pooled.items()})
        for number, group in enumerate(groups)
    ]
    details: Record = {"set": models.name, "by": models.by, "interval": models.varying}
    labelled = [{"group": group.label} | one for group, one in zip(groups, records, strict=True)]
    details |= {"groups": labelled} if models.has_groups else records[0]
    details |= {"partial": models.is_partial, "notes": notes}
    if _is_supplement(first):
        return Report([*examples, *parts], [*pictures, *figures], notes, details, first.hints)
    return Report([*parts, *examples], [*figures, *pictures], notes, details, first.hints)


def _is_supplement(report: Report) -> bool:
    """Whether the estimates only stand beside the answer, as cosines do beside a map."""
    return len(_unpooled(report)) == len(report.parts)


def _run_all(
    models: ModelSet, run: Callable[[Model, Progress], Report], progress: Progress
) -> list[_Group]:
    """A group or a bootstrap replicate may lack a word that the others have."""
    groups, done, total = [], 0, len(models.models)

    def report(phase: str, share: float | None) -> None:
        progress(f"model {done + 1} of {total}: {phase}", (done + (share or 0)) / total)

    for label, members in models.groups.items():
        reports, error = {}, None
        for model in members:
            progress(f"model {done + 1} of {total}", done / total)
            try:
                # Under one name, the replicates' messages are equal, and are told once.
                reports[model.name] = run(replace(model, name=models.name), report)
            except MissingWords as missing:
                error = error or missing
            done += 1
        example = next(iter(reports), "")
        groups.append(_Group(label, len(members), list(reports.values()), example, error))
    return groups


def _table(
    models: ModelSet, groups: Sequence[_Group], estimate: Estimate, rows: Sequence[Row], shown: In
) -> Table:
    """The pooled rows under the part's own heading. A saved table says what its intervals cover."""
    part, columns = estimate.part, list(estimate.part.columns)
    if models.has_replicates:
        columns = replicates.pooled_columns(estimate, rows, max(g.members for g in groups))
    if models.has_groups:
        columns.insert(0, _group_column(models))
    covering = {"interval": models.varying} if models.varying else {}
    if isinstance(part, Values):
        return Table(part.name, estimate.scale.title, columns, rows, shown, constants=covering)
    own = [e.part for g in groups for e in g.estimates(part.name) if isinstance(e.part, Table)]
    title, constants = part.title, {}
    for key in dict.fromkeys(key for one in own for key in one.constants):
        # An automatic floor, for example, is each model's own, and no column's heading holds.
        values = sorted({one.constants[key] for one in own if key in one.constants})
        span = f"{values[0]} to {values[-1]}" if len(values) > 1 else values[0]
        title, constants[key] = f"{title} · {Column(key).heading} {span}", span
        columns = [replace(c, title="") if c.key in estimate.keys else c for c in columns]
    ((caption, agreeing),) = Counter(one.caption for one in own).most_common(1)
    if caption and agreeing < len(own):  # a verdict that only some models come to
        caption = "" if models.has_groups else f"In {agreeing} of {len(own)} replicates: {caption}"
    return Table(part.name, title, columns, rows, shown, caption, constants=constants | covering)


def _group_column(models: ModelSet) -> Column:
    return Column("group", title=models.by or "settings")


def _has_intervals(estimate: Estimate) -> bool:
    return any(row.get("low") is not None for row in estimate.part.rows)


def _with_coverage(title: str, models: ModelSet) -> str:
    level = "" if "95%" in title else "95% interval, "
    return f"{title} ({level}{replicates.coverage(models)})" if models.varying else title


def _ends(rows: Sequence[Row]) -> dict[str, Any]:
    return {"low": "low", "high": "high"} if any(r.get("low") is not None for r in rows) else {}


def _labelled(estimate: Estimate, rows: Sequence[Row]) -> tuple[str, Sequence[Row]]:
    """The column that names a row in a figure, and rows that have it."""
    if len(estimate.keys) == 1:
        return estimate.keys[0], rows
    names = (" ".join(str(row[key]) for key in estimate.keys if row[key]) for row in rows)
    return "label", [{**row, "label": name} for row, name in zip(rows, names, strict=True)]


def _alone(
    models: ModelSet, group: _Group, estimate: Estimate, rows: Sequence[Row], shown: In
) -> tuple[list[Part], list[Figure]]:
    """The replicates of a set without groups, in the form of one model's result."""
    part, value = estimate.part, estimate.value
    scale = replace(estimate.scale, title=_with_coverage(estimate.scale.title, models))
    if isinstance(part, Values):
        table = _table(models, [group], estimate, [{**rows[0], "set": models.name}], In.FILE)
        columns = [*table.columns, Column("interval", shown=In.FILE)]
        values = Values(columns, {**rows[0], **table.constants}, part.name, shown)
        return [values], [Dots(value, table, "set", value, scale, **_ends(rows))]
    label, rows = _labelled(estimate, rows)
    table = _table(models, [group], estimate, rows, shown & part.shown)
    drawn = (f for f in group.reports[0].figures if isinstance(f, Dots) and f.table is part)
    dots = next(drawn, Dots(part.name, table, label, value, scale))
    return [table], [replace(dots, table=table, scale=scale, **_ends(rows))]


def _side_by_side(
    models: ModelSet,
    groups: Sequence[_Group],
    estimate: Estimate,
    pooled: Sequence[Sequence[Row]],
    shown: In,
) -> tuple[list[Part], list[Figure]]:
    value, labels = estimate.value, [group.label for group in groups]
    rows: Sequence[Row] = [
        {**row, "group": label} for label, own in zip(labels, pooled, strict=True) for row in own
    ]
    if not estimate.measure:
        rows = _in_every_group(rows, estimate.keys, labels)
    label, rows = _labelled(estimate, rows) if estimate.keys else ("group", rows)
    table, ends = _table(models, groups, estimate, rows, shown), _ends(rows)
    scale = replace(estimate.scale, title=_with_coverage(estimate.scale.title, models))
    if estimate.measure:
        lists = Lists(**vars(table), word=label, value=value, remark=estimate.remark)
        return [lists], [Dots(table.name, lists, label, value, scale, group="group", **ends)]
    main = ("group", *estimate.keys, value, "low", "high", "p_value", "replicates")
    columns = [c if c.key in main else replace(c, shown=c.shown & In.FILE) for c in table.columns]
    table = replace(table, name=table.name if estimate.keys else "groups", columns=columns)
    series = label if estimate.keys else None
    dots = Dots(f"{table.name}-dots", table, label, value, scale, group=series and "group", **ends)
    # A line between parties would look like a trend. Years and other ranges have digits.
    is_ordered = not models.by or all(any(map(str.isdigit, label)) for label in labels)
    if not is_ordered or len(rows) > _MOST_LINES * len(groups):
        return [table], [dots]
    bars = f" (bars: 95% intervals, {replicates.coverage(models)})" if models.varying else ""
    across = Scale((models.by or "Settings") + bars)
    up = estimate.scale if estimate.scale.positive else replace(estimate.scale, reach=0)
    return [table], [Lines(table.name, table, "group", value, across, up, series, **ends), dots]


def _in_every_group(rows: Sequence[Row], keys: Sequence[str], groups: Sequence[str]) -> list[Row]:
    """Each key's rows together, with an empty one for a group that lacks it."""
    found: dict[tuple[Any, ...], dict[str, Row]] = {}
    for row in rows:
        found.setdefault(tuple(row[key] for key in keys), {})[row["group"]] = row
    return [
        own.get(group) or {**dict(zip(keys, name, strict=True)), "group": group}
        for name, own in found.items()
        for group in groups
    ]


def _unpooled(report: Report) -> list[Part]:
    pooled = {name for e in report.estimates for name in (e.part.name, *e.replaces)}
    return [part for part in report.parts if part.name not in pooled]


def _examples(models: ModelSet, groups: Sequence[_Group]) -> tuple[list[Part], list[Figure]]:
    """The parts that have no estimate. In a file or a pipe, the groups' rows make one table."""
    parts, figures, joined = list[Part](), list[Figure](), dict[str, Table]()
    for group in groups:
        report = group.reports[0]
        for part in _unpooled(report):
            is_saved = part.rows and not models.has_groups
            shown = replace(part, shown=part.shown & (~In.JSON if is_saved else In.SCREEN))
            if models.has_groups and isinstance(shown, Table):
                shown = replace(shown, title=f"{group.label}: {shown.title}")
            parts.append(shown)
            suffix = f"-{group.label}" if models.has_groups else ""
            figures += [
                replace(figure, name=figure.name + suffix, table=shown)
                for figure in report.figures
                if figure.table is part and isinstance(shown, Table) and shown.rows
            ]
            if models.has_groups and In.FILE in part.shown and part.rows:
                columns = [_group_column(models), *part.columns]
                whole = Table(part.name, part.name, columns, [], In.FILE | In.PIPE)
                whole = joined.get(part.name, whole)
                rows = [{**row, "group": group.label} for row in part.rows]
                joined[part.name] = replace(whole, rows=[*whole.rows, *rows])
    return [*joined.values(), *(part for part in parts if part.shown)], figures


def _record(group: _Group, pooled: dict[str, list[Record]]) -> Record:
    """The JSON of one model, with the pooled rows in place of its own."""
    if not group.reports:
        return {"error": str(group.error), "replicates": 0}
    first = group.reports[0]
    record: Record = replicates.merged([replace(r, parts=[]).to_dict() for r in group.reports])
    for part in (part for part in _unpooled(first) if In.JSON in part.shown):
        record |= part.to_record()
    for estimate in first.estimates:
        part, rows = estimate.part, pooled[estimate.part.name]
        record |= rows[0] if isinstance(part, Values) else {part.name: rows}
    example = {"example": group.example} if _unpooled(first) else {}
    return record | example | {"replicates": len(group.reports)}


def _notes(
    models: ModelSet, groups: Sequence[_Group], main: Estimate | None, *, has_examples: bool
) -> list[str]:
    """What most replicates of a group remark. It names its groups, unless it holds for all."""
    labels: dict[str, list[str]] = {}
    for group in groups:
        counts = Counter(note for report in group.reports for note in dict.fromkeys(report.notes))
        notes = [note for note, count in counts.items() if 2 * count > len(group.reports)]
        if group.error and group.reports:
            lacking = group.members - len(group.reports)
            notes.append(f"{lacking} of {group.members} replicates lack a word, and are left out.")
        elif group.error:
            notes.append(group.error.problem)
        for note in notes:
            labels.setdefault(note, []).append(group.label)
    found = [
        note if len(own) == len(groups) else f"In {named(own)}: {note}"
        for note, own in labels.items()
    ]
    if has_examples and models.has_replicates:
        source = "each group's first" if models.has_groups else groups[0].example
        found.insert(0, f"Results without an interval come from one replicate: {source}.")
    covered = (
        replicates.coverage_note(models, has_own_intervals=_has_intervals(main)) if main else ""
    )
    return list(filter(None, [models.caveat, covered, *found, replicates.size_note(models)]))
