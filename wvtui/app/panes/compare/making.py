"""The settings in which the models differ."""

from wvtui.app.text import advice
from wvtui.app.widgets.columns import Column
from wvtui.app.widgets.table import Table
from wvtui.engine.studies.semantic_shift import Comparison
from wvtui.engine.studies.settings_diff import spelled


class MakingView(Table):
    """A row for each model, unless a column for each takes less room."""

    def __init__(self) -> None:
        super().__init__("Where their making differs")

    def show(self, comparison: Comparison) -> None:
        grid = [["", *comparison.names]]
        grid += [[one.setting, *map(spelled, one.values)] for one in comparison.differences]
        if len(grid) == 1:
            self.explain(advice("The models differ in nothing that they tell about themselves."))
            return
        if len(grid[0]) > len(grid):
            grid = list(map(list, zip(*grid, strict=True)))
            grid[0][0] = "model"
        headings, *rows = grid
        self.fill([Column(title or "setting", keep_end=True) for title in headings], rows)
