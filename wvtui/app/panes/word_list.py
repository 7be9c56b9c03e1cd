"""Growing a word list: candidates are accepted or rejected by one key each, and it is saved."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, Horizontal
from textual.content import Content
from textual.widgets import Input

from wvtui.app.dialogs.dialog import Prompt, ask
from wvtui.app.keys import OF_A_WORD_LIST
from wvtui.app.panes.pane import Pane
from wvtui.app.panes.studies import StudyView
from wvtui.app.preferences import recall, remember
from wvtui.app.results import Result
from wvtui.app.text import ERROR, MUTED, advice, joined, lines, literal, message, warnings
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.report import LineColumn
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.display import named
from wvtui.engine.common.errors import WvtuiError, explained
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus.concordance import Line
from wvtui.engine.io.sources import file_at
from wvtui.engine.library import grown_lists
from wvtui.engine.library.grown_lists import GrownList
from wvtui.engine.library.model_sets import ModelSet
from wvtui.engine.search.concepts import listed_words
from wvtui.engine.studies.expand import ExpandOptions, Quotations, Round, next_round
from wvtui.engine.studies.study import Study, given_settings
from wvtui.engine.vectors.model import Model
from wvtui.render.corpus_line import centred

_LINES = 3
_MOST_REMEMBERED = 20
_FURTHER_KEYS = "`w` keep it in another file   `n` a new list, or a saved one   `/` add words"
_START = "Type a few seeds, such as war, army, and press `enter`. `ctrl+o` takes them from a file."


@dataclass
class _OpenList:
    path: Path
    words: GrownList
    earlier: list[GrownList] = field(default_factory=list)
    """What `u` goes back to."""
    is_saved: bool = True

    @property
    def reference(self) -> str:
        """As a study takes it."""
        return str(self.path) if self.is_saved else repr(list(self.words.accepted))


class WordListView(StudyView):
    BINDINGS: ClassVar[list[BindingType]] = [
        *OF_A_WORD_LIST,
        # The pane's keys, for which the footer has no room here.
        Binding("slash", "of_pane('edit')", show=False),
        Binding("s", "of_pane('settings')", show=False),
    ]
    FORM = ("words", "corpus")

    def __init__(self, name: str, study: Study) -> None:
        super().__init__(name, study)
        self._seeds, self._corpus = self._fields
        self._candidates, self._listed = Table(id="candidates"), Table(id="list", header=False)
        self._saved, self._lines = Table("Saved lists", id="saved"), Readout(id="quoted")
        self._notes = Readout(classes="notes")
        self._open: _OpenList | None = None
        self._round: Round | None = None
        self._quotations: tuple[object, Quotations] | None = None

    @property
    def further_settings(self) -> list[Any]:
        """The rejected words are the list's own."""
        return [option for option in super().further_settings if option.name != "not_"]

    @property
    def _missing(self) -> list[Any]:
        return []

    def compose(self) -> ComposeResult:
        yield from (
            self._heading,
            Grid(*self._fields, classes="form"),
            self._help,
            self._notes,
            self._saved,
        )
        yield Horizontal(self._candidates, self._listed)
        yield self._lines

    def on_mount(self) -> None:
        self._show_list()

    def on_resize(self) -> None:
        self._show_lines()

    def show_model(self, *, is_later_snapshot: bool) -> None:
        self._propose()

    def show_floor(self) -> None:
        self._propose()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if any(action == key.action for key in OF_A_WORD_LIST):
            return self._open is not None and self._focused is None
        return action == "of_pane" or super().check_action(action, parameters)

    def action_of_pane(self, action: str) -> None:
        getattr(self.query_ancestor(Pane), f"action_{action}")()

    @on(Input.Changed)
    def _wait_for_enter(self, event: Input.Changed) -> None:
        event.prevent_default()

    def action_submit(self) -> None:
        if self.run(may_ask=True):
            self.action_leave()

    def action_leave(self) -> None:
        if self._open or self._saved.row_count:
            self.screen.set_focus(self._candidates if self._open else self._saved)
        else:
            self.action_back()

    def run(self, *, may_ask: bool = False) -> bool:
        """Take in what is typed, and propose anew."""
        try:
            if self._seeds.value and self.model:
                with explained():
                    self._take(self.model, self._seeds.value)
                self._seeds.put("")
        except WvtuiError as error:
            self._notes.show(message(error))
            return False
        self._propose()
        return self._open is not None or bool(self._saved.row_count)

    def _take(self, model: Model, typed: str) -> None:
        """A grown list is taken up. Other words join the open list, or begin one."""
        if (path := file_at(typed)) and (words := grown_lists.read_list(path)):
            self._take_up(path.absolute(), words)
            return
        listed = listed_words(model, typed, self.settings.get("encoding"))
        if not listed.words:
            raise WvtuiError("The list has no words.")
        for note in listed.notes:
            self.app.notify(note)
        self._open = self._open or _OpenList(grown_lists.unused_path(listed.words), GrownList())
        self._change(lambda words: words.deciding(rejected=listed.rejected).deciding(listed.words))

    def _take_up(self, path: Path, words: GrownList) -> None:
        if self._may_close():
            self._open, self._round = _OpenList(path, words), None
            _remember(path)
            self._show_list()

    def _may_close(self) -> bool:
        if self._open and not self._open.is_saved:
            self.app.notify("This list is not saved. w saves it elsewhere.", severity="error")
        return not self._open or self._open.is_saved

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        if event.data_table is self._saved:
            event.stop()
            if words := grown_lists.read_list(path := self._saved.subject):
                self._take_up(path, words)
                self._propose()
                self.action_leave()
            else:
                self._show_list()

    def on_data_table_row_highlighted(self) -> None:
        self._show_lines()

    def action_accept(self) -> None:
        self._decide(lambda word, words: words.deciding([word]))

    def action_reject(self) -> None:
        self._decide(lambda word, words: words.deciding(rejected=[word]))

    def _decide(self, decision: Callable[[str, GrownList], GrownList]) -> None:
        table = self._listed if self._listed.has_focus else self._candidates
        if self._open and table.subject:
            self._change(partial(decision, table.subject["word"]))
            self._propose()

    def action_undo(self) -> None:
        if not self._open or not self._open.earlier:
            self.app.notify("There is nothing to undo.")
            return
        self._open.words = self._open.earlier.pop()
        self._save(self._open)
        self._propose()

    def _change(self, change: Callable[[GrownList], GrownList]) -> None:
        """The file is read again first, since an editor or another window may have changed it."""
        assert self._open
        stored = grown_lists.read_list(self._open.path) if self._open.is_saved else None
        before = stored or self._open.words
        self._open.words = change(before)
        if before not in (self._open.words, GrownList()):
            self._open.earlier.append(before)
        self._save(self._open)

    def _save(self, opened: _OpenList) -> None:
        was_saved, opened.is_saved = opened.is_saved, False
        try:
            grown_lists.write_list(opened.path, opened.words)
            opened.is_saved = True
        except WvtuiError as error:
            if was_saved:
                self.app.notify(f"The list is not saved. {error}", severity="error")
        self._show_list()

    def action_save_list(self) -> None:
        if opened := self._open:
            prompt = Prompt(
                "Keep the list in a file", "It is saved there from now on.", opened.path.name
            )
            ask(self.app, prompt, partial(self._move, opened))

    def _move(self, opened: _OpenList, name: str) -> None:
        try:
            opened.path = grown_lists.move_list(opened.path, name, opened.words)
        except WvtuiError as error:
            self.app.notify(str(error), severity="error")
            return
        opened.is_saved = True
        _remember(opened.path)
        self._show_list()
        self._propose()

    def action_close_list(self) -> None:
        if self._may_close():
            self._open = self._round = None
            self._working.cancel()
            self.edit()
            self._show_list()

    async def action_score(self) -> None:
        if self._open:
            values = {"words": self._open.reference, "pairs": ""}
            corpus = {"corpus": self._corpus.value} if self._corpus.value else {}
            await self.app.go("studies", "ask", "score", values | corpus)

    def _propose(self) -> None:
        opened, model = self._open, self.model
        if not opened or not model:
            self._candidates.explain(
                advice("Looking for words…") if model else self.no_model_hint()
            )
            return
        subject, words = self.app.models.set or model, opened.words
        floor = {"min_count": None if self.app.models.has_floor else 1}
        rejected = {} if opened.is_saved else {"not_": repr(list(words.rejected))}
        values = floor | self.settings | self.values() | rejected | {"words": opened.reference}
        try:
            options = ExpandOptions.from_values(values)
        except WvtuiError as error:
            self._fail(error)
            return
        quotations = self._quotations_for(subject, options)
        result = Result(
            partial(self.study.answer, subject, options, silent),
            ["words"],
            ["words"],
            self.app.models.command("expand", **options.values()),
        )

        def work(progress: Progress) -> Round:
            return next_round(subject, words, options, quotations, progress)

        show = partial(self._show_round, result)
        self._working.start(work, show, self._fail, label="Proposing words", hold_keys=True)

    def _quotations_for(self, subject: Model | ModelSet, options: ExpandOptions) -> Quotations:
        """Kept from round to round, so that a corpus opens once and a word's lines stay."""
        source = (subject, options.corpus, options.encoding, given_settings(options))
        if not self._quotations or self._quotations[0] != source:
            self._quotations = (source, Quotations(subject, options, _LINES))
        return self._quotations[1]

    def _fail(self, error: WvtuiError) -> None:
        self._round = None
        self._candidates.explain(message(error))
        self._notes.show("")
        self._show_lines()

    def _show_round(self, result: Result, found: Round) -> None:
        self._round, table = found, self._candidates
        widest = max(len(row["word"]) for row in found.rows)
        line = LineColumn("", lambda line: centred(line, table.size.width - max(widest, 4) - 11))
        rows = [
            [row["word"], row["score"], next(iter(found.lines.get(row["word"], ())), None)]
            for row in found.rows
        ]
        columns = [Column("word"), Column("score", ".2f"), line]
        table.fill(columns, rows, found.rows, cursor=None, result=result)
        entitle(table, found.title)
        self._notes.show(warnings(found.notes))
        self._show_lines()

    def _show_lines(self) -> None:
        """Further lines of the candidate under the cursor, at the full width."""
        row, found = self._candidates.subject, self._round
        quoted: Sequence[Line] = found.lines.get(row["word"], ()) if found and row else ()
        drawn = (Content.from_rich_text(centred(one, self.size.width - 2)) for one in quoted)
        self._lines.show(
            message(found.no_lines, MUTED) if found and found.no_lines else lines(*drawn)
        )

    def _show_list(self) -> None:
        self.set_class(self._open is not None, "-growing")
        self._seeds.offer("more words to accept" if self._open else "seeds, or a file")
        if self._open:
            accepted, rejected = self._open.words.accepted, self._open.words.rejected
            words = [*accepted[::-1], *rejected[::-1]]
            self._listed.fill(
                [Column(""), Column("")],
                [["✓" if place < len(accepted) else "✗", word] for place, word in enumerate(words)],
                [{"word": word} for word in words],
                dimmed=range(len(accepted), len(words)),
                cursor=None,
                result=Result.of_rows("list", ["word"], [[word] for word in accepted]),
            )
            entitle(self._listed, f"{len(accepted):,} accepted", f"{len(rejected):,} rejected")
        else:
            self._notes.show("")
            self._show_saved()
        self._show_help()

    def _show_saved(self) -> None:
        try:
            saved = grown_lists.saved_lists(map(Path, _remembered()))
        except WvtuiError as error:
            self._saved.explain(message(error))
            return
        rows = [
            [path.name, len(one.accepted), named(one.accepted, 8)] for path, one in saved.items()
        ]
        columns = [Column("file", keep_end=True), Column("words", ","), Column("")]
        self._saved.fill(columns, rows, list(saved))
        if not saved:
            self._saved.explain(advice("There is none yet. Each list is saved as it grows."))

    def _help_text(self) -> Content:
        if not (opened := self._open):
            if self._saved.has_focus:
                return advice("`enter` takes this list up again. `/` begins a new one.")
            if self._focused is self._corpus:
                return super()._help_text()
            return advice(
                _START + (" `esc` leads to the saved lists." if self._saved.row_count else "")
            )
        if self._focused is self._seeds:
            return advice("`enter` adds these words to the list. `esc` leads to the candidates.")
        if self._focused:
            return super()._help_text()
        if not opened.is_saved:
            return joined(
                [literal("The list is not saved.", ERROR), advice("`w` saves it elsewhere.")], " "
            )
        return lines(literal(f"Saved as {opened.path}", MUTED), advice(_FURTHER_KEYS))


def _remembered() -> list[str]:
    return [path for path in str(recall().get("word_lists", "")).split("\0") if path]


def _remember(path: Path) -> None:
    """Lists outside the workspace are offered in the next start too."""
    paths = list(dict.fromkeys([os.fspath(path), *_remembered()]))
    remember(word_lists="\0".join(paths[:_MOST_REMEMBERED]))
