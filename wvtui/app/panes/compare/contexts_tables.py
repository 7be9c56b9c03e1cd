"""A word's occurrences, each against the one under the cursor."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from wvtui.app.text import MUTED, joined, literal
from wvtui.app.widgets.columns import Bars, Column
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Table
from wvtui.engine.common.display import visible
from wvtui.engine.contextual.occurrences import Occurrence, Uses

_BESIDE_THE_SENTENCE = 26
_LAYER_COLUMNS = (Column("layer", "d"), Column("mean", "z.2f"), Bars(colour="green"))


class _Sentence(str):
    """Copied and saved in full, but drawn around its word."""

    occurrence: Occurrence


class UseTables(Horizontal):
    def __init__(self, detail: Readout) -> None:
        super().__init__()
        self.table, self._layers = Table("Occurrences"), Table("By layer", id="by-layer")
        self._layers.can_focus = False
        self._detail = detail
        self._uses: Uses | None = None
        self._order: Sequence[int] = ()
        self._layer = 0

    def compose(self) -> ComposeResult:
        yield from (self.table, self._layers)

    @property
    def chosen(self) -> Occurrence | None:
        return self._uses.occurrences[self._order[self.table.cursor_row]] if self._uses else None

    def show(self, uses: Uses, layer: int) -> None:
        if uses is not self._uses:
            self._order = range(len(uses.occurrences))
            self.table.move_cursor(row=0)
        self._uses, self._layer = uses, layer
        self._draw()

    def explain(self, hint: Content) -> None:
        self._uses = None
        self.table.explain(hint)
        self._layers.explain(Content())
        self._detail.show("")
        entitle(self.table, "Occurrences")

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def on_data_table_row_highlighted(self, event: Table.RowHighlighted) -> None:
        event.stop()
        if event.data_table is self.table:
            self._draw()

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        event.stop()
        if self._uses and event.data_table is self.table:
            own = self._order[self.table.cursor_row]
            cosines = self._uses.by_layer[self._layer][own]
            self._order = sorted(self._order, key=lambda other: (other != own, -cosines[other]))
            self.table.move_cursor(row=0)
            self._draw()

    def _draw(self) -> None:
        if not (uses := self._uses):
            return
        own = self._order[min(self.table.cursor_row, len(self._order) - 1)]
        cosines, rows = uses.by_layer[self._layer][own], []
        for other in self._order:
            sentence = _Sentence(uses.occurrences[other].sentence)
            sentence.occurrence = uses.occurrences[other]
            rows.append((other + 1, cosines[other], cosines[other], sentence))
        width = max(self.table.size.width - _BESIDE_THE_SENTENCE, 20)
        excerpts = Column("sentence".ljust(width), lambda text: _excerpt(text.occurrence, width))
        columns = (Column("#", "d"), Column("cosine", "z.2f"), Bars(), excerpts)
        self.table.fill(columns, rows, cursor=None)
        remark = f"enter sorts · unrelated words: {uses.baselines[self._layer]:z.2f}"
        entitle(self.table, f"{uses.word}, against its occurrence {own + 1}", remark)

        means = [(sum(layer[own]) - layer[own][own]) / (len(rows) - 1) for layer in uses.by_layer]
        by_layer = [(layer, mean, mean) for layer, mean in enumerate(means)]
        self._layers.fill(_LAYER_COLUMNS, by_layer, cursor=self._layer)
        pieces = uses.occurrences[own].pieces
        split = literal("pieces: " + " ".join(pieces), MUTED) if len(pieces) > 1 else None
        whole = uses.occurrences[own].excerpt(2 * self.size.width - 30)
        self._detail.show(
            joined([joined([whole[0], literal(whole[1], "bold"), whole[2]], ""), split])
        )


def _excerpt(occurrence: Occurrence, width: int) -> Text:
    before, word, after = map(visible, occurrence.excerpt(width))
    text = Text.assemble(before, (word, "bold underline"), after, end="")
    text.truncate(width, overflow="ellipsis", pad=True)
    return text
