"""Text that is drawn again only when it has changed."""

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from wvtui.app.text import MUTED, literal


class Readout(Static):
    def __init__(self, text: Content | str = "", *, title: str = "", **options: str) -> None:
        self._shown = literal(text) if isinstance(text, str) else text
        super().__init__(self._shown, markup=False, **options)  # type: ignore[arg-type]
        self.set_class(not text, "-blank")
        self.set_class(bool(title), "panel")
        entitle(self, title)

    def show(self, text: Content | str) -> None:
        text = literal(text) if isinstance(text, str) else text
        if not text.is_same(self._shown):
            self._shown = text
            self.set_class(not text, "-blank")
            # Textual keeps the old height if a layout falls between two updates in one turn.
            self._box_model_cache.clear()
            self.update(text, layout=self.styles.auto_dimensions)


def entitle(panel: Widget, title: str, remark: Content | str = "") -> None:
    """Write on a panel's upper and lower edge. Even an unchanged title would redraw all of it."""
    if getattr(panel, "_entitled", ("", "")) != (title, remark):
        panel._entitled = (title, remark)  # type: ignore[attr-defined]
        panel.border_title = literal(title)
        panel.border_subtitle = literal(remark, MUTED) if isinstance(remark, str) else remark
