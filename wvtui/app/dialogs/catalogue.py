"""Published corpora, vectors and benchmarks. Nothing is downloaded without a yes."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

from textual.app import App

from wvtui.app.background import Task
from wvtui.app.dialogs.dialog import Picker, ask, confirm
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.display import size
from wvtui.engine.io.catalogue import Item, items

_COLUMNS = (Column("name"), Column("size", size), Column("here", lambda _: "✓"), Column("about"))


class Catalogue(Picker[Item]):
    def __init__(self, kind: str) -> None:
        super().__init__("Download", "`↑↓` move   `enter` choose   `esc` back", Table())
        self._kind, self._items = kind, list[tuple[Item, bool]]()

    def on_mount(self) -> None:
        Task(self).start(lambda _: self._listed(), self._show, hold_keys=True)

    def _listed(self) -> list[tuple[Item, bool]]:
        return [(item, bool(item.local)) for item in items().values() if item.kind == self._kind]

    def _show(self, listed: list[tuple[Item, bool]]) -> None:
        self._items = listed
        self.list_matches()

    def list_matches(self) -> None:
        listed = [(one, here) for one, here in self._items if self.matches(one.name, one.about)]
        rows = [(one.name, one.bytes, here or None, one.about) for one, here in listed]
        found = [one for one, _ in listed]
        self.table.fill(_COLUMNS, rows, found, cursor=self.row_named([one.name for one in found]))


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
