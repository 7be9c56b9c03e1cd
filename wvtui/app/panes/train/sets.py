"""Where a set stands: as a whole, and group by group."""

import math
from statistics import fmean

from textual.content import Content

from wvtui.app.panes.train.curves import MOST_OF_A_SET
from wvtui.app.panes.train.runs import outcome_line, progress_line, recipe_line
from wvtui.app.run_list import MARKS, Seen, SeenSet
from wvtui.app.text import (
    MUTED,
    Parts,
    advice,
    coloured,
    joined,
    lines,
    literal,
    message,
    meter,
    warnings,
)
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.engine.common.display import duration
from wvtui.engine.library.members import outline
from wvtui.engine.runs.status import State

_LONGEST_LABEL, _SHORTEST_METER, _LONGEST_METER = 40, 6, 24
_GAP = "   "


def drawn_runs(whole: SeenSet) -> list[Seen]:
    """Each group's first, of as many groups as can be told apart. Of replicates, one."""
    if len(whole.groups) == 1:
        return [whole.current]
    step = math.ceil(len(whole.groups) / MOST_OF_A_SET)
    return [group.members[0] for group in whole.groups[::step]]


def set_lines(whole: SeenSet, width: int, *, is_unfolded: bool, has_room: bool) -> Content:
    """Without room, the warnings get one line."""
    design = literal(outline(whole.memberships))
    about = joined([design, recipe_line(whole.current, whole)])
    failed = next((seen for seen in whole.members if seen.status.error), None)
    notices = warnings([*whole.memberships[0].notices, *whole.members[0].status.notices])
    culprit = failed.name.removeprefix(f"{whole.name}-") if failed else ""
    trouble = message(f"{culprit}: {failed.status.error}") if failed else notices
    offers: Parts = [
        whole.tally,
        advice(f"`u` {'hides' if is_unfolded else 'lists'} them"),
        advice("`b` which is best") if whole.is_sweep and whole.counts[State.FINISHED] else None,
        advice("`i` warnings in full" if notices else "`i` about"),
    ]
    return lines(
        _standing(whole, width),
        about.truncate(width, ellipsis=True),
        trouble.truncate(width * 5 // 2 if has_room else width, ellipsis=True),
        joined(offers, _GAP).truncate(width, ellipsis=True),
        _uses(whole).truncate(width, ellipsis=True),
    )


def _uses(whole: SeenSet) -> Content:
    if whole.state.is_alive or not whole.counts[State.FINISHED]:
        return Content()
    last = "`g` finds shifts in meaning" if whole.memberships[0].design.by else "`v` evaluates it"
    return advice(f"`enter` opens the set in Search   `t` studies it   {last}")


def _standing(whole: SeenSet, width: int) -> Content:
    if whole.state.is_alive and whole.state != State.PAUSED:
        runs, left = len(whole.members), whole.seconds_left
        number = 1 + sum(not seen.state.is_alive for seen in whole.members)
        what = f"run {number:>{len(str(runs))}}/{runs}" if whole.progress else str(whole.state)
        figures = [f"about {duration(left)} left" if left else ""]
        return progress_line(what, whole.progress, figures, width)
    return outcome_line(whole, sum(seen.status.train_seconds for seen in whole.members))


class Groups(Readout):
    """It is the legend of the curves too, which have no room for one."""

    def __init__(self) -> None:
        super().__init__(title="Groups", id="groups")
        self._followed: tuple[SeenSet, bool] | None = None

    def on_resize(self) -> None:
        if self._followed:
            self.follow(self._followed[0], is_legend=self._followed[1])

    def follow(self, whole: SeenSet, *, is_legend: bool) -> None:
        self._followed = (whole, is_legend)
        groups, (width, height) = whole.groups, self.size
        benchmark = next((name for seen in whole.members for name in seen.status.scores), None)
        drawn = [seen.name for seen in drawn_runs(whole)] if is_legend else []
        curves = {name: number for number, name in enumerate(drawn)}
        heads = _aligned([_head(group, curves.get(group.members[0].name)) for group in groups])
        tails = _aligned([_tail(group, benchmark) for group in groups])
        fixed = heads[0].cell_length + tails[0].cell_length + 2 + len(_GAP)
        most = max((width + len(_GAP)) // (fixed + _SHORTEST_METER), 1)
        columns = min(math.ceil(len(groups) / max(height, 1)), most)
        cells = min(max((width + len(_GAP)) // columns - fixed, 0), _LONGEST_METER)
        entries = [
            joined([head, meter(group.progress, cells), tail], " ")
            for group, head, tail in zip(groups, heads, tails, strict=True)
        ]
        rows = max(min(math.ceil(len(groups) / columns), height), 1)
        # If they do not all fit, the page in view is that of the group in training.
        working = (n for n, group in enumerate(groups) if any(s.is_working for s in group.members))
        first = next(working, 0) // (rows * columns) * rows * columns
        page = entries[first : first + rows * columns]
        self.show(lines(*(joined(page[row::rows], _GAP) for row in range(rows))))
        by = whole.memberships[0].design.by
        remarks = [
            f"{first + 1}-{first + len(page)} of {len(groups)}" if page != entries else None,
            f"runs finished, and their mean on {benchmark}" if benchmark else "runs finished",
        ]
        entitle(
            self,
            f"Groups by {by}" if by else "Settings of the sweep",
            " · ".join(filter(None, remarks)),
        )


def _head(group: SeenSet, curve: int | None) -> Content:
    label = literal(group.name).truncate(_LONGEST_LABEL, ellipsis=True)
    return joined([" " if curve is None else coloured(str(curve + 1), curve), label], " ")


def _tail(group: SeenSet, benchmark: str | None) -> Content:
    runs = len(group.members)
    finished = [seen.status.scores for seen in group.members if seen.state == State.FINISHED]
    scores = [one[benchmark] for one in finished if benchmark and benchmark in one]
    is_idle = group.state.is_alive and not any(seen.is_working for seen in group.members)
    mark, colour = MARKS[State.QUEUED if is_idle else group.state]
    parts: Parts = [
        literal(mark, f"ansi_{colour}"),
        f"{len(finished):>{len(str(runs))}}/{runs}",
        literal(f"{fmean(scores):5.2f}" if scores else " " * 5, MUTED) if benchmark else None,
    ]
    return joined(parts, " ")


def _aligned(texts: list[Content]) -> list[Content]:
    widest = max(text.cell_length for text in texts)
    return [text.truncate(widest, pad=True) for text in texts]
