"""A framed map of words, which says how much of their variance it shows."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual.content import Content
from textual.widget import Widget

from wvtui.app.widgets.readout import entitle
from wvtui.engine.studies.pca import Projection
from wvtui.render.text_map import Link, Look, draw


class WordMap(Widget):
    """For two offsets: `show(project([a, b, c, d], vectors), links=[Link(0, 1), Link(2, 3)])`."""

    def __init__(self, title: str = "Map", *, id: str | None = None) -> None:
        super().__init__(id=id, classes="panel")
        self._title = title
        self._shown: tuple[Projection, Mapping[int, Look], Sequence[Link]] | None = None
        self._picture: Content | Text = Content()
        entitle(self, title)

    def show(
        self,
        projection: Projection,
        *,
        looks: Mapping[int, Look] | None = None,
        links: Sequence[Link] = (),
        title: str = "",
    ) -> None:
        """`looks` and `links` name points by their places in the projection."""
        self._title, self._shown = title or self._title, (projection, looks or {}, links)
        self._draw()

    def explain(self, hint: Content, *, title: str = "") -> None:
        """Show no map, but why, or what to do next."""
        self._title, self._shown, self._picture = title or self._title, None, hint
        entitle(self, self._title)
        self.refresh()

    def on_resize(self) -> None:
        self._draw()

    def _draw(self) -> None:
        if not self._shown or not self.size:
            return
        projection, looks, links = self._shown
        drawing = draw(projection.points, *self.size, looks, links)
        unlabelled = f" · {len(drawing.unlabelled)} unlabelled" * bool(drawing.unlabelled)
        caption = projection.caption
        if len(caption) > self.size.width - 4:
            caption = caption.partition(" (")[0]
        entitle(self, self._title + unlabelled, caption)
        picture = Text("\n", no_wrap=True).join(drawing.lines)
        if not isinstance(self._picture, Text) or picture != self._picture:
            self._picture = picture
            self.refresh()

    def render(self) -> Content | Text:
        return self._picture
