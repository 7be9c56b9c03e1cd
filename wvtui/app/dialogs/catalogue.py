"""Published corpora, vectors and benchmarks. Nothing is downloaded without a yes."""

from collections.abc import Callable, Iterable
from functools import partial
from urllib.parse import urlsplit

from textual.app import App
from textual.widget import Widget

from wvtui.app.background import Task
from wvtui.app.dialogs.dialog import Dialog, ask, confirm
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.display import size
from wvtui.engine.io.catalogue import Item, items

_COLUMNS = (Column("size", size), Column("here", lambda _: "✓"), Column("name"), Column("about"))


class Catalogue(Dialog[Item]):
    def __init__(self, kind: str) -> None:
        super().__init__("Download", "`enter` choose   `esc` back")
        self._kind, self._table = kind, Table()

    def body(self) -> Iterable[Widget]:
        yield self._table

    def on_mount(self) -> None:
        Task(self).start(lambda _: self._listed(), self._show, hold_keys=True)

    def _listed(self) -> list[tuple[Item, bool]]:
        return [(item, bool(item.local)) for item in items().values() if item.kind == self._kind]

    def _show(self, listed: list[tuple[Item, bool]]) -> None:
        rows = [(item.bytes, here or None, item.name, item.about) for item, here in listed]
        self._table.fill(_COLUMNS, rows, [item for item, _ in listed])

    def on_data_table_row_selected(self) -> None:
        self.answer(self._table.subject)


def pick_download(app: App[None], kind: str, then: Callable[[str], object]) -> None:
    """`then` gets the entry's name once it is here."""

    def picked(item: Item) -> None:
        if item.local:
            then(item.name)
        else:
            offer_download(app, item, lambda: then(item.name))

    ask(app, Catalogue(kind), picked)


def offer_download(app: App[None], item: Item, then: Callable[[], object]) -> None:
    def fetch() -> None:
        from wvtui.engine.library.downloads import download  # slow to import, and seldom needed

        Task(app).start(partial(download, item), lambda _: then(), label=f"Getting {item.name}")

    source = urlsplit(item.url).hostname
    confirm(app, item.name, f"Download {size(item.bytes)} from {source}? {item.about}", fetch)
