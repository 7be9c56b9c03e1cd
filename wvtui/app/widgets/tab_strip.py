"""A row of tabs, one line high, whose active one stands out without colour."""

from dataclasses import dataclass

from textual.content import Content
from textual.events import Click
from textual.message import Message
from textual.reactive import reactive
from textual.style import Style
from textual.widget import Widget


class TabStrip(Widget):
    ALLOW_SELECT = False
    active = reactive("")

    @dataclass
    class Chosen(Message):
        tab: str

    def __init__(self, labels: dict[str, str], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._labels = labels

    def render(self) -> Content:
        return Content(" ").join(
            Content.styled(
                f" {label} ", "bold reverse $text-primary" if tab == self.active else ""
            ).stylize(Style.from_meta({"tab": tab}))
            for tab, label in self._labels.items()
        )

    def on_click(self, event: Click) -> None:
        if tab := event.style.meta.get("tab"):
            self.post_message(self.Chosen(tab))
