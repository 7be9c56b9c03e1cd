"""The frequency floor on the edges of a panel of answers."""

from textual.widget import Widget

from wvtui.app.base import BaseApp
from wvtui.app.text import advice
from wvtui.app.widgets.readout import entitle
from wvtui.engine.search.floor import Floor


def entitle_with_floor(panel: Widget, title: str, *floors: Floor, remark: str = "") -> None:
    """The upper edge states the floors, and the lower one their key. `remark` may name keys."""
    if key := floor_key(panel, *floors):
        title += " · " + " and ".join(dict.fromkeys(floor.label for floor in floors))
    entitle(panel, title, advice(f"{key}  {remark}".strip()))


def floor_key(panel: Widget, *floors: Floor) -> str:
    """For `advice`. It is empty where the floor is in force, and leaves no word out."""
    assert isinstance(panel.app, BaseApp)
    if not panel.app.models.has_floor:
        return "`F` no rare"
    return "`F` rare too" if any(floor.is_cutting for floor in floors) else ""
