"""The Corpus tab: picking a corpus, its totals, and the way on to training."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Horizontal
from textual.content import Content

from wvtui.app.background import Cancelled, Task
from wvtui.app.dialogs.catalogue import offer_download, pick_download
from wvtui.app.dialogs.dialog import FilePicker, ask
from wvtui.app.dialogs.forms import ColumnPicker, OptionsDialog
from wvtui.app.keys import key
from wvtui.app.open_corpus import (
    Corpus,
    changed_values,
    last_corpus,
    read_corpus,
    remember_corpus,
    short_name,
)
from wvtui.app.panes.corpus.fields import FieldsView
from wvtui.app.panes.corpus.ngrams import NgramsView
from wvtui.app.panes.corpus.preview import PreviewView
from wvtui.app.panes.corpus.words import PhrasesView, View, WordsView
from wvtui.app.panes.pane import Pane
from wvtui.app.text import MUTED, WARNING, Parts, advice, joined, lines, literal, message, warnings
from wvtui.app.widgets.browser import Browser
from wvtui.app.widgets.readout import Readout
from wvtui.app.widgets.tab_strip import TabStrip
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.files import samples
from wvtui.engine.corpus.table_preview import TablePreview, preview_table
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io.catalogue import NotDownloaded

_VIEWS = {
    "Words": WordsView,
    "Fields": FieldsView,
    "Phrases": PhrasesView,
    "N-grams": NgramsView,
    "What training sees": PreviewView,
}
_WELCOME = "Choose a text or a table: a file, a folder, an archive, or a sample."


class CorpusPane(Pane):
    ENTER = "In Fields, filter by the value. In N-grams, add the word to the sentence"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("t", "train", "train", "Train a model on this corpus"),
        key("o", "open", "open", "Choose another file, folder or sample"),
        key("a", "add", "add", "Add a file or folder to this corpus", show=False),
        key("d", "download", "download", "Download a published corpus", show=False),
        key("v", "view", "view", "Go on to fields, phrases, n-grams and what training sees"),
        key("f", "fields", "filter", "List the fields, and filter documents by them", show=False),
        key("c", "columns", "columns", "Choose a table's text and id columns", show=False),
        key("slash", "type", "type", "Type into the view's box"),
        key("s", "settings", "settings", "Change how the text is read, or the view's settings"),
        key("p", "phrases", "phrases", "Learn phrases, or do without them", show=False),
        key(
            "u", "unit", "unit", "Read by paragraph, for hard-wrapped text, or by line", show=False
        ),
        key("h", "held_out", "perplexity", "Give the n-grams' perplexity on a file", show=False),
        key("r", "draw", "draw again", "Draw another sample of what training sees", show=False),
    ]

    def compose(self) -> ComposeResult:
        self._samples = dict.fromkeys(samples(), "sample")
        self._totals, self._views = Readout(advice(_WELCOME), classes="notes"), Container()
        self._strip = TabStrip({name: name for name in _VIEWS})
        self._reading, self._options = Task(self), TextOptions()
        self._paths: Sequence[str] = ()
        self._view: View | None = None
        self._restoring: tuple[list[str], TextOptions] | None = None
        self._place: tuple[int, int] | None = None
        yield from (self._totals, Browser(folders=True, offers=self._samples))
        yield Horizontal(self._strip, Readout(id="trivia"), classes="row")
        yield self._views

    def on_mount(self) -> None:
        if last := last_corpus():
            self._restore(*last)

    def _restore(self, paths: list[str], options: TextOptions) -> None:
        """The path's box is hidden meanwhile, or the corpus would arrive amid the typing."""

        def done(found: Corpus | TablePreview | WvtuiError) -> None:
            if isinstance(found, Corpus):
                self._paths, self._options = found.paths, found.options
                self._take(found)
                return
            is_failure = isinstance(found, WvtuiError) and not isinstance(found, Cancelled)
            cause = f"The corpus of last time was not read again. {found}" if is_failure else ""
            self._totals.show(lines(advice(_WELCOME), message(cause, MUTED) if cause else None))
            self._end_restoring()

        self._restoring, self.query_one(Browser).visible = (paths, options), False
        self._totals.show(literal(f"Reading {short_name(paths)}, as last time…", MUTED))
        work = partial(read_corpus, paths, options)
        self._reading.start(work, done, done, label=f"Reading {short_name(paths)}")

    def _end_restoring(self) -> None:
        if self._restoring:
            self._restoring, self.query_one(Browser).visible = None, True
            if self.app.pane is self:
                self.take_focus()

    def take_focus(self) -> None:
        super().take_focus()
        if self._view:
            self._view.box.action_leave()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("view", "type", "train", "fields") or self._view is not None

    def on_browser_picked(self, event: Browser.Picked) -> None:
        self.action_read([event.path])

    def on_fields_view_filtered(self, event: FieldsView.Filtered) -> None:
        try:
            self.action_read(self._paths, replace(self._options, where=event.where))
            self._place = event.place
        except WvtuiError as error:
            self._fail(error)

    async def on_tab_strip_chosen(self, event: TabStrip.Chosen) -> None:
        event.stop()
        await self._show_view(event.tab)

    def action_read(self, paths: Sequence[str], options: TextOptions | None = None) -> None:
        if options is None and self._paths and not set(self._paths) <= set(paths):
            options = self._options.tokenising  # columns and filters belong to the former corpus
        self._paths, self._options, self._place = paths, options or self._options, None
        if paths:
            self._end_restoring()
            self._totals.show(literal(f"Reading {short_name(paths)}…", MUTED))
            work = partial(read_corpus, paths, self._options)
            self._reading.start(work, self._take, self._fail, label=f"Reading {short_name(paths)}")

    def action_open(self) -> None:
        self._pick("Open a corpus", lambda path: self.action_read([path]))

    def action_add(self) -> None:
        def add(path: str) -> None:
            if corpus := self.app.corpus:
                self.action_read([*corpus.paths, path])
            else:
                paths, options = self._restoring or ([], None)
                self.action_read([*paths, path], options)

        self._pick("Add to the corpus", add)

    def action_download(self) -> None:
        pick_download(self.app, "corpus", lambda name: self.action_read([name]))

    async def action_train(self) -> None:
        await self.app.go("train", "new")

    async def action_view(self) -> None:
        names = [*_VIEWS, *_VIEWS]
        await self._show_view(names[names.index(self._strip.active or names[0]) + 1])

    async def action_fields(self) -> None:
        await self._show_view("Fields")

    def action_columns(self) -> None:
        def choose(preview: TablePreview | None) -> None:
            if preview:
                self._choose_columns(preview)
            else:
                self.app.notify("Only a table has columns to choose.")

        if paths := self._paths:
            self._reading.start(
                lambda _: preview_table(paths, self._options), choose, self._fail, hold_keys=True
            )

    def action_type(self) -> None:
        if self._view:
            self._view.box.focus()

    def action_settings(self) -> None:
        if isinstance(self._view, NgramsView | PreviewView):
            self._view.change_settings()
        else:
            dialog = OptionsDialog("How the text is read", self._options)
            ask(self.app, dialog, partial(self.action_read, self._paths))

    async def action_phrases(self) -> None:
        await self._show_view("Phrases")
        self.action_read(self._paths, replace(self._options, phrases=not self._options.phrases))

    def action_unit(self) -> None:
        unit = "paragraph" if self._options.unit == "line" else "line"
        self.action_read(self._paths, replace(self._options, unit=unit))

    async def action_held_out(self) -> None:
        if isinstance(view := await self._show_view("N-grams"), NgramsView):
            view.test_on_file()

    async def action_draw(self) -> None:
        if isinstance(view := await self._show_view("What training sees"), PreviewView):
            view.draw_again()

    def _pick(self, heading: str, then: Callable[[str], object]) -> None:
        ask(self.app, FilePicker(heading, folders=True, offers=self._samples), then)

    def _fail(self, error: WvtuiError) -> None:
        if isinstance(error, NotDownloaded):
            offer_download(self.app, error.item, partial(self.action_read, self._paths))
        if (corpus := self.app.corpus) and corpus.paths == list(self._paths):
            self._options = replace(self._options, where=corpus.options.where)
        before = corpus and _totals(corpus)
        is_unread = not before and any(map(os.path.exists, self._paths))
        remedy = advice("`esc` and then `s` changes how the text is read." if is_unread else "")
        self._totals.show(lines(message(error), before or remedy))

    def _choose_columns(self, preview: TablePreview) -> None:
        if not self._view:  # so that `c` is a key, should the dialog be closed
            self.query_one(Browser).box.action_leave()
        ask(self.app, ColumnPicker(preview, self._options), partial(self.action_read, self._paths))

    def _take(self, corpus: Corpus | TablePreview) -> None:
        if isinstance(corpus, TablePreview):
            waiting = joined([corpus.name, advice("is a table. `c` chooses its columns.")], " ")
            self._totals.show(lines(waiting, _totals(self.app.corpus) if self.app.corpus else None))
            self._choose_columns(corpus)
            return
        self.app.corpus = corpus
        remember_corpus(corpus)
        self._totals.show(_totals(corpus))
        self.query_one("#trivia", Readout).show(f"{corpus.statistics.seen_once:,} seen once")
        self.call_later(self._show_view, self._strip.active or "Words")

    async def _show_view(self, name: str) -> View | None:
        if not (corpus := self.app.corpus):
            return None
        kind = _VIEWS[name]
        with self.app.batch_update():
            self.add_class("-read")
            await self._views.remove_children(
                [v for v in self.query(View) if v.corpus is not corpus]
            )
            if not self._views.query(kind):
                await self._views.mount(kind(corpus))
            self._strip.active, self._view = name, self._views.query_one(kind)
            for view in self.query(View):
                view.display = view is self._view
            if self.app.pane is self:
                self.take_focus()
            if isinstance(self._view, FieldsView) and self._place and self.app.pane is self:
                self._view.go_to(self._place)
            self._place = None
        return self._view


def _totals(corpus: Corpus) -> Content:
    found, unit = corpus.statistics, corpus.options.unit
    figures: Parts = [
        literal(short_name(corpus.paths), "bold"),
        f"{found.tokens:,} tokens",
        f"{found.types:,} types",
        f"{found.documents:,} documents" if found.fields else f"{found.lines:,} {unit}s",
    ]
    fields = ", ".join(field.name for field in found.fields)
    chosen = literal(f"Only {where}", "bold") if (where := corpus.options.where) else None
    filtering = (
        joined([chosen or f"Fields: {fields:.50}", advice("`f` filters")]) if fields else chosen
    )
    # These outlast a change of corpus, so they must be in view.
    changed = changed_values(corpus.options.tokenising).items()
    spelled = ((name.replace("_", "-"), value) for name, value in changed)
    settings = ", ".join(name if value is True else f"{name} = {value}" for name, value in spelled)
    remedy = advice("`u` reads it by paragraph.") if corpus.stream.hard_wrapped else None
    notices = joined([warnings(found.notices), remedy], " ")
    return lines(
        joined([*figures, literal(settings, WARNING) if settings else None]), filtering, notices
    )
