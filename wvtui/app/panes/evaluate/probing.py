"""A classifier on the open model's mean vectors, beside those of the models opened before."""

from dataclasses import dataclass
from pathlib import Path

from textual.app import ComposeResult
from textual.content import Content

from wvtui.app.background import Task
from wvtui.app.dialogs.dialog import FilePicker, ask
from wvtui.app.dialogs.forms import OptionsDialog
from wvtui.app.panes.pane import ModelView
from wvtui.app.text import ERROR, WARNING, advice, joined, lines, literal
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Bars, Column, Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Options, option
from wvtui.engine.studies.probe import Probe, probe_files

_WELCOME = (
    "Does it help a classifier? `c` chooses two TSV or CSV files of texts and labels. Logistic "
    "regression is fitted on the mean vectors of the first, and measured on the second."
)
_COLUMNS = (
    Column("accuracy", ".3f"),
    Column("low", ".3f"),
    Column("high", ".3f"),
    Bars(colour="green"),
    Column("baseline", ".3f"),
    Column("coverage", ".1%"),
    Column("model", keep_end=True),
)
_LABEL_COLUMNS = (Column("recall", ".3f"), Bars(), Column("texts", ","), Column("label"))


@dataclass(frozen=True)
class _Fields(Options):
    text_field: str | None = option(str, None, "The texts' column: its name, or its number from 1.")
    label_field: str | None = option(str, None, "The labels' column: its name or its number.")


class ProbeView(ModelView):
    def compose(self) -> ComposeResult:
        self._table, self._labels = Table("Classifier"), Table("By label")
        self._notes, self._probing, self._fields = Readout(classes="notes"), Task(self), _Fields()
        self._files: tuple[str, str] | None = None
        self._results: dict[str, Probe] = {}
        self._table.explain(advice(_WELCOME))
        yield from (self._table, self._labels, self._notes)

    def pick_files(self) -> None:
        def pick_test(train: str) -> None:
            picker = FilePicker(f"Fit on {Path(train).name}, and test on which file?")
            ask(self.app, picker, lambda test: self._begin((train, test), self._fields))

        ask(self.app, FilePicker("Fit the classifier on which TSV or CSV file?"), pick_test)

    def name_columns(self) -> None:
        dialog = OptionsDialog("The files' columns", self._fields)
        ask(self.app, dialog, lambda fields: self._begin(self._files, fields))

    def show_model(self, *, is_later_snapshot: bool) -> None:
        """A live run's snapshots would never let the fitting finish; its last one counts."""
        if not (is_later_snapshot and self.model and self.model.caveat):
            self.again()

    def again(self) -> None:
        if not ((model := self.model) and (files := self._files)):
            return
        fields, name = self._fields.values(), model.name
        name += f" ({model.other_side})" if model.other_side else ""

        def done(result: Probe) -> None:
            self._results[name] = result
            rows = [
                (p.accuracy, p.low, p.high, p.accuracy, p.baseline, p.coverage, tried)
                for tried, p in self._results.items()
            ]
            names = list(self._results)
            self._table.fill(_COLUMNS, rows, names, cursor=names.index(name))
            self.on_data_table_row_highlighted()

        def failed(error: WvtuiError) -> None:
            remedy = advice("`c` chooses the files, `s` names their columns, `r` tries again.")
            self._say(lines(literal(str(error), ERROR), remedy))

        title = " → ".join(Path(file).name for file in files)
        entitle(self._table, title, "m: another model adds a row")
        self._say(advice("Fitting…"))
        self._probing.start(
            lambda progress: probe_files(model, *files, **fields, progress=progress),
            done,
            failed,
            label=f"Probing {name}",
        )

    def on_data_table_row_highlighted(self) -> None:
        if result := self._results.get(self._table.subject):
            rows = [
                (one["recall"], one["recall"], one["texts"], one["label"]) for one in result.labels
            ]
            self._labels.fill(_LABEL_COLUMNS, rows, cursor=None)
            counts = f"{result.train_texts:,} texts to fit, {result.test_texts:,} to test"
            figures = joined([counts, f"the baseline always answers '{result.majority}'"])
            self._notes.show(lines(figures, literal(" ".join(result.notes), WARNING)))

    def _begin(self, files: tuple[str, str] | None, fields: _Fields) -> None:
        self._files, self._fields, self._results = files, fields, {}
        self._labels.explain(Content())
        self._notes.show("")
        self.again()

    def _say(self, message: Content) -> None:
        if self._results:
            self._notes.show(message)
        else:
            self._table.explain(message)
