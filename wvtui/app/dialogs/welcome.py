"""The three things that a first start offers."""

from collections.abc import Iterable
from itertools import count

from textual import events
from textual.content import Content
from textual.widget import Widget

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.dialogs.dialog import Dialog
from wvtui.app.text import KEY, MUTED, lines
from wvtui.app.widgets.readout import Readout
from wvtui.engine.storage.home import BUNDLED_MODEL

_SAMPLE, _WORD = "sample-en", "bank"
_OFFERS = {
    "1": ("Study your own texts", "Choose a table or a text, train on it, and ask questions."),
    "2": ("Watch a model train", "A small run starts on a bundled sample, and takes seconds."),
    "3": ("Look up a word", f"See the neighbours of '{_WORD}' in a model of Wikipedia."),
}
"""Each key is also that of the tab to which it leads."""


class Welcome(Dialog[None]):
    """Any other key closes it and does what it always does, so it is never in the way."""

    app: BaseApp

    def __init__(self) -> None:
        super().__init__(
            "Welcome to wvtui", "`esc` close   Later, `ctrl+p` finds any action by a word."
        )

    def body(self) -> Iterable[Widget]:
        for key, (title, about) in _OFFERS.items():
            heading = Content.assemble((key, KEY), "  ", (title, "bold"))
            yield Readout(lines(heading, Content.styled(f"   {about}", MUTED)), classes="offer")

    async def on_key(self, event: events.Key) -> None:
        if event.key in ("escape", "ctrl+c") or not self.is_active:
            return
        event.stop()
        self.answer(None)
        if event.key == "1":
            self.app.call_later(self.app.go, "corpus")
        elif event.key == "2":
            _watch_a_run(self.app)
        elif event.key == "3":
            if self.app.models.reference != BUNDLED_MODEL:
                self.app.models.open(BUNDLED_MODEL)
            self.app.call_later(self.app.go, "search", "follow", _WORD)
        else:
            self.app.post_message(events.Key(event.key, event.character))

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        self.answer(None)
        self.app.post_message(events.Paste(event.text))


def _watch_a_run(app: BaseApp) -> None:
    def start(_: object) -> str:
        from wvtui.engine.runs import control, creating  # no part of the workbench's start
        from wvtui.engine.runs.run import first_free_name
        from wvtui.engine.training.settings import Settings

        name = first_free_name(f"sample-{number}" for number in count(1))
        control.launch(creating.create_run(name, [_SAMPLE], Settings()))
        return name

    def watch(name: str) -> None:
        app.call_later(app.go, "train", "select", name)

    Task(app).start(start, watch, label="Starting a run", hold_keys=True)
