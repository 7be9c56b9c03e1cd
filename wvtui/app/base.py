"""What panes and dialogs may ask of the app, without importing the module that composes them."""

from typing import TYPE_CHECKING, Any

from textual.app import App
from textual.widget import Widget

from wvtui.app.open_model import OpenModel
from wvtui.app.run_list import RunList

if TYPE_CHECKING:  # reading a corpus is no part of the start
    from wvtui.app.open_corpus import Corpus


class BaseApp(App[None]):
    models: OpenModel
    run_list: RunList
    corpus: "Corpus | None" = None
    """The one that the Corpus tab has read."""
    pane: Widget | None = None
    """The one in view."""

    async def go(self, tab: str, action: str = "", *arguments: Any) -> None:
        """Show a tab, and have its pane do something."""
        raise NotImplementedError
