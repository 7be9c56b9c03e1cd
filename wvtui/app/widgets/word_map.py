"""A framed map of words, which says how much of their variance it shows."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual.content import Content
from textual.widget import Widget

from wvtui.app.results import Panel
from wvtui.app.widgets.readout import entitle
from wvtui.engine.studies.pca import Point
from wvtui.render.text_map import Link, Look, draw


class WordMap(Widget, Panel):
    def __init__(self, title: str = "Map", *, id: str | None = None) -> None:
        super().__init__(id=id, classes="panel picture")
        self._title = title
        self._shown: tuple[Sequence[Point], str, Mapping[int, Look], Sequence[Link]] | None = None
        self._picture: Content | Text = Content()
        entitle(self, title)

    def show(
        self,
        points: Sequence[Point],
        caption: str,
        *,
        looks: Mapping[int, Look] | None = None,
        links: Sequence[Link] = (),
        title: str = "",
    ) -> None:
        """`looks` and `links` name points by their places in the list."""
        self._title, self._shown = title or self._title, (points, caption, looks or {}, links)
        self._draw()

    def explain(self, hint: Content, *, title: str = "") -> None:
        """Show no map, but why, or what to do next."""
        self._title, self._shown, self._picture = title or self._title, None, hint
        self.result = None
        entitle(self, self._title)
        self.refresh()

    def on_resize(self) -> None:
        self._draw()

    def _draw(self) -> None:
        if not self._shown or not self.size:
            return
        points, caption, looks, links = self._shown
        drawing = draw(points, *self.size, looks, links)
        unlabelled = f" · {len(drawing.unlabelled)} unlabelled" if drawing.unlabelled else ""
        if len(caption) > self.size.width - 4:
            caption = caption.partition(" (")[0]
        entitle(self, self._title + unlabelled, caption)
        picture = Text("\n", no_wrap=True).join(drawing.lines)
        if not isinstance(self._picture, Text) or picture != self._picture:
            self._picture = picture
            self.refresh()

    def render(self) -> Content | Text:
        return self._picture
