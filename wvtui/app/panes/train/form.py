"""The form for a new run, with what its settings come to on this corpus and machine."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input

from wvtui.app.background import Task
from wvtui.app.dialogs.options import FormDialog
from wvtui.app.dialogs.questions import FilePicker, ask
from wvtui.app.panes.corpus.reading import Corpus, join_paths, read_corpus, split_paths
from wvtui.app.text import Parts, advice, joined, literal
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.form import Field
from wvtui.engine.corpus.files import samples
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.runs import control
from wvtui.engine.training.planning import Plan, plan
from wvtui.engine.training.settings import MACHINE_SETTINGS, Settings
from wvtui.engine.workspace.display import size
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.home import find_folder
from wvtui.engine.workspace.options import Option

_CORPUS = Option("corpus", str, "", "Files, folders or a sample's name. Ctrl+O browses.")
_NAME = Option("name", str, "", "What to call the run and its model.")
_TYPING_SECONDS = 0.4


class NewRun(FormDialog[str]):
    """Answers with the name of the run that it has started."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+o", "browse")]

    def __init__(
        self, paths: Sequence[str], values: Mapping[str, Any], read: Corpus | None
    ) -> None:
        aside = {*MACHINE_SETTINGS, *(option.name for option in TextOptions.declared())}
        columns = [[o for o in Settings.declared() if (o.name in aside) == side] for side in (0, 1)]
        super().__init__("New run", "train", columns, values)
        self._corpus, self._name_field = Field(_CORPUS, join_paths(paths)), Field(_NAME, "")
        self._read = read
        self._estimating, self._starting = Task(self), Task(self)

    def leading_fields(self) -> Iterable[Field]:
        return (self._corpus, self._name_field)

    def on_mount(self) -> None:
        self._settling = self.set_interval(_TYPING_SECONDS, self._estimate, pause=True)
        self._check()
        self._estimate()

    def on_form_changed(self) -> None:
        self._check()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._check()

    def action_browse(self) -> None:
        box = self._corpus.control
        assert isinstance(box, Box)
        offers = dict.fromkeys(samples(), "sample")
        ask(self.app, FilePicker("Corpus", folders=True, offers=offers), box.put)

    def action_submit(self) -> None:
        if self._starting.is_busy or not (settings := self._check()):
            return
        self._settling.pause()
        self._estimating.cancel()
        paths, read = self._paths(), self._read_with(settings)
        name = self._name_field.value or _free_name(paths, settings)

        def start(_: object) -> str:
            if read:  # what cannot work is refused here, and leaves no run behind
                plan(read.stream, settings)
            control.launch(control.create_run(name, paths, settings))
            return name

        self._starting.start(start, self.answer, self.refuse)

    def _paths(self) -> list[str]:
        return split_paths(self._corpus.value)

    def _read_with(self, settings: Settings) -> Corpus | None:
        wanted = (self._paths(), TextOptions.among(settings.values()))
        return (
            self._read if self._read and (self._read.paths, self._read.options) == wanted else None
        )

    def _check(self) -> Settings | None:
        """Show only the settings that matter, and say what is wrong with those."""
        self._settling.pause()
        self._estimating.cancel()
        fields = self.form.fields
        chosen = Settings.among({n: f.value for n, f in fields.items() if f.option.choices})
        for name, field in fields.items():
            field.display = chosen.applies(name)
        try:
            settings = Settings.among(self.form.values())
        except WvtuiError as error:
            self.refuse(error)
            return None
        self._name_field.offer(_free_name(self._paths(), settings))
        self._settling.reset()
        return settings

    def _estimate(self) -> None:
        self._settling.pause()
        try:
            settings = Settings.among(self.form.values())
        except WvtuiError:
            return
        paths = self._paths()
        if not paths:
            self.verdict.show(advice(f"Name a corpus, such as `{next(iter(samples()), '')}`."))
        elif read := self._read_with(settings):
            self._estimating.start(lambda _: plan(read.stream, settings), self._show, self.refuse)
        else:
            self.verdict.show(advice("Reading the corpus for an estimate. `enter` need not wait."))
            work = partial(read_corpus, paths, TextOptions.among(settings.values()))
            self._estimating.start(work, self._take, self.refuse)

    def _take(self, corpus: Corpus) -> None:
        self._read = corpus
        self._estimate()

    def _show(self, planned: Plan) -> None:
        assert self._read
        for name, value in planned.settings.values().items():
            if self.form.fields[name].option.default is None and not self.form.fields[name].value:
                self.form.fields[name].offer(value)
        figures: Parts = [
            f"{self._read.stream.tokens:,} tokens",
            f"{planned.words:,} words × {planned.settings.dim}",
            literal(f"about {size(planned.memory)} of memory", "bold"),
        ]
        self.verdict.show(joined(figures))


def _free_name(paths: Sequence[str], settings: Settings) -> str:
    text = re.sub(r"[^\w-]+", "-", Path(paths[0]).name.split(".")[0] if paths else "")
    stem = f"{text[:40]}-{settings.algorithm}".lstrip("-")
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not find_folder(name))
