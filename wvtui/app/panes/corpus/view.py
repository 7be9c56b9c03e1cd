"""What the views of a corpus have in common."""

from textual.containers import Vertical
from textual.widgets import Input

from wvtui.app.panes.corpus.reading import Corpus
from wvtui.app.widgets.boxes import Box


class View(Vertical):
    """A box, and below it the answer to what is typed there."""

    def __init__(self, corpus: Corpus, placeholder: str) -> None:
        super().__init__()
        self.corpus, self.box = corpus, Box(placeholder=placeholder)

    def answer(self) -> None:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.answer()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.answer()

    def on_input_submitted(self) -> None:
        self.box.action_leave()
