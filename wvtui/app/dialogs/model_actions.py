"""What the list of models and the palette do with a model or a set."""

import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.dialogs.about import About, Facts, model_facts, set_facts
from wvtui.app.dialogs.catalogue import pick_download
from wvtui.app.dialogs.dialog import FilePicker, Prompt, ask, choose, confirm
from wvtui.app.dialogs.forms import FormDialog
from wvtui.app.dialogs.palette import Action
from wvtui.app.run_list import SeenSet
from wvtui.app.widgets.form import Field
from wvtui.engine.common.display import size
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Option
from wvtui.engine.common.progress import Progress
from wvtui.engine.library import listing, renaming, sharing
from wvtui.engine.library.cleaning import Cleaned, clean_workspace, remove_models
from wvtui.engine.library.exchange import (
    EXPORT_FORMATS,
    Exported,
    export_model,
    import_model,
    usual_ending,
)
from wvtui.engine.library.members import set_runs
from wvtui.engine.library.model_archive import FORMAT_NAME
from wvtui.engine.library.model_sets import open_set
from wvtui.engine.library.opening import open_model
from wvtui.engine.library.set_exchange import export_set
from wvtui.engine.runs.run import require_free_name
from wvtui.engine.training.fine_tuning import base_settings
from wvtui.engine.vectors.format_detection import SeveralFiles
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.writer import require_free

_FORMATS = {
    "wvtui": "the whole model with its settings and curves, for another workspace",
    "word2vec-text": "words and numbers as text, which gensim and most tools read",
    "word2vec-binary": "the same in less space",
    "glove": "the text format without its first line",
    "fasttext": "for the fasttext package, with the subwords",
    "torch": "the weight of an nn.Embedding, and its words",
    "projector": "for TensorFlow's Embedding Projector, with a file of labels",
    "csv": "a table for pandas, R or a spreadsheet",
    "npy": "a numpy matrix, with its words in a JSON file beside it",
    "safetensors": "a matrix, with its words in a JSON file beside it",
}
_FORMAT = Option(
    "format",
    str,
    EXPORT_FORMATS[0],
    " ".join(f"{name}: {about}." for name, about in _FORMATS.items()),
    choices=EXPORT_FORMATS,
)
_FILE = Option("file", str, "", "Where to write it. The endings .gz, .zst and .zip pack it.")
_MOST_NOTES = 4
"""A set may have a note for each of its runs."""
_FOLDER_HELP = "In another tool's format, a set is a folder with a file for each run."


class ExportForm(FormDialog[tuple[Path, str]]):
    """Answers with the file and the format."""

    def __init__(self, name: str, *, is_set: bool) -> None:
        super().__init__(f"Export {name}", "export", [], {})
        self._stem, self._is_set = Path(name).name, is_set
        self._format, self._file = Field(_FORMAT, _FORMAT.default), Field(_FILE, "")
        self.on_choice_changed()

    def leading_fields(self) -> Iterable[Field]:
        return (self._format, self._file)

    def help_of(self, field: Field) -> str:
        if not self._is_folder:
            return field.help
        return _FOLDER_HELP if field is self._file else f"{field.help.strip()} {_FOLDER_HELP}"

    @property
    def _is_folder(self) -> bool:
        return self._is_set and self._format.value != FORMAT_NAME

    @property
    def _suggested(self) -> str:
        if self._is_folder:
            return f"{self._stem}-{self._format.value}"
        return self._stem + usual_ending(self._format.value)

    def on_choice_changed(self) -> None:
        self._file.offer(self._suggested)
        if self.is_mounted:
            self.explain_field()

    def action_submit(self) -> None:
        path = Path(os.path.expanduser(self._file.value or self._suggested))  # noqa: PTH111
        try:
            if not self._is_folder:
                path = path / self._suggested if path.is_dir() else path
                require_free(path, replace=True)
        except (WvtuiError, OSError) as error:
            self.refuse(WvtuiError(error))
        else:
            self.answer((path, self._format.value))


class VectorFilePicker(FilePicker):
    def answer(self, value: str | None) -> None:
        """A path may lead into an archive."""
        if value is None or any(map(os.path.isfile, Path(value).parents)) or os.path.exists(value):  # noqa: PTH110 (Path's may raise)
            super().answer(value)
        else:
            self.app.notify(f"There is no file {value}.", severity="error")


def offered(app: BaseApp, name: str | None) -> list[Action]:
    """What can be done with the model or set of this name, and the ways to get another."""
    with_it = {
        about: ("About", "Show what it is, and how it was made", "info details settings warnings"),
        export: (
            "Export",
            "Write it to a file, for another workspace or tool",
            "save give hand over send colleague move transfer backup archive gensim r "
            + " ".join(EXPORT_FORMATS),
        ),
        rename: ("Rename", "Give it another name", "move"),
        fine_tune: (
            "Fine-tune",
            "Train a copy of it on new text",
            "finetune continue retrain update adapt warm start",
        ),
        methods: ("Methods", "Write a methods paragraph for a paper", "cite citation reproduce"),
        share: ("Share", "Let others on this server use it, or stop that", "unshare private"),
        verify: ("Verify", "Check its files for damage", "checksum integrity corrupt"),
        delete: ("Delete", "Delete it, after a question", "remove erase"),
    }
    others = {
        import_file: ("Import", "Add an exported model or a vector file", "load receive colleague"),
        open_file: ("Open a file", "Use a vector file without importing it", "load vec bin txt"),
        download: ("Download", "Get published vectors", "pretrained glove word2vec fasttext"),
        clean: ("Clean", "Free the caches that no model or run needs", "disk space clear"),
    }
    return [
        *(Action(*said, partial(act, app, name)) for act, said in with_it.items() if name),
        *(Action(*said, partial(act, app)) for act, said in others.items()),
    ]


def open_file(app: BaseApp) -> None:
    ask(app, VectorFilePicker("Open a vector file"), app.models.open)


def download(app: BaseApp) -> None:
    pick_download(app, "vectors", app.models.open)


def about(app: BaseApp, reference: str) -> None:
    def work(progress: Progress) -> Facts:
        if entry := listing.set_entry(reference):
            return set_facts(entry)
        return model_facts(open_model(reference, progress=progress))

    Task(app).start(work, lambda facts: app.push_screen(About(reference, facts)), hold_keys=True)


def methods(app: BaseApp, reference: str) -> None:
    from wvtui.app.dialogs.methods import MethodsDialog  # these would slow the Train tab's start
    from wvtui.engine.library.methods import Methods, methods_of

    def work(progress: Progress) -> Methods:
        opener = partial(open_model, progress=progress)
        return methods_of(open_set(reference, opener) or opener(reference))

    def show(found: Methods) -> None:
        app.push_screen(MethodsDialog(reference, found))

    Task(app).start(work, show, label=f"Describing {Path(reference).name}", hold_keys=True)


def _runs_in(app: BaseApp, name: str) -> list[str]:
    """Empty unless the name is a set's."""
    whole = app.run_list.listed.get(name)
    return [seen.name for seen in whole.members] if isinstance(whole, SeenSet) else []


def export(app: BaseApp, reference: str) -> None:
    is_set = bool(_runs_in(app, reference))

    def chosen(answer: tuple[Path, str]) -> None:
        if os.path.lexists(answer[0]):
            what = "files of the same names in it" if os.path.isdir(answer[0]) else "it"  # noqa: PTH112
            question = f"{answer[0]} exists. Replace {what}?"
            confirm(app, "Replace", question, partial(write, *answer, replace=True))
        else:
            write(*answer, replace=False)

    def write(path: Path, format: str, *, replace: bool) -> None:
        def work(progress: Progress) -> Exported:
            how: dict[str, Any] = {"replace": replace, "partial": True, "progress": progress}
            if is_set:
                return export_set(reference, path, format, **how)
            return export_model(open_model(reference, progress=progress), path, format, **how)

        def done(exported: Exported) -> None:
            files = " and ".join(map(os.path.abspath, [path] if is_set else exported.files))
            said = f"Exported {Path(reference).name} to {files}."
            onward = ["In another workspace, Import (under ctrl+p) adds it."]
            notes = [*exported.notes[:_MOST_NOTES], *(onward if format == FORMAT_NAME else [])]
            app.notify(" ".join([said, *notes]))

        Task(app).start(work, done, label=f"Exporting {Path(reference).name}")

    ask(app, ExportForm(reference, is_set=is_set), chosen)


def import_file(app: BaseApp) -> None:
    def picked(file: str) -> None:
        stem = re.sub(r"[^\w-]+", "-", Path(file).name.split(".")[0]).strip("-")
        ask(
            app,
            Prompt("Import", f"A name for {Path(file).name}:", stem, require_free_name),
            partial(named, file),
        )

    def named(file: str, name: str) -> None:
        def done(_: Model | None) -> None:
            app.notify(f"Imported {Path(file).name} as {name}.")
            app.run_list.poll(everything=True)
            app.models.open(name)

        def failed(error: WvtuiError) -> None:
            if isinstance(error, SeveralFiles):
                choose(app, "Which file?", error.members, lambda one: named(f"{file}/{one}", name))
            else:
                app.notify(str(error), severity="error")

        def work(progress: Progress) -> Model | None:
            return import_model(file, name, progress=progress)

        Task(app).start(work, done, failed, label=f"Importing {Path(file).name}")

    exported = sorted(map(str, Path().glob(f"*{usual_ending(FORMAT_NAME)}")))
    offers = dict.fromkeys(exported, "exported model")
    ask(app, FilePicker("Import a model or a vector file", offers=offers), picked)


def rename(app: BaseApp, name: str) -> None:
    def named(new_name: str) -> None:
        def work(_: object) -> tuple[list[str], dict[str, str]]:
            before, notices = set_runs(name), renaming.rename(name, new_name)
            runs = zip(before, set_runs(new_name), strict=False)
            return notices, {name: new_name} | {old.name: new.name for old, new in runs}

        def done(found: tuple[list[str], dict[str, str]]) -> None:
            notices, names = found
            app.notify(" ".join([f"{name} is now called {new_name}.", *notices]))
            app.run_list.poll(everything=True)
            app.models.renamed(names)

        if new_name != name:
            Task(app).start(work, done)

    def check(new_name: str) -> None:
        if new_name != name:
            require_free_name(new_name)

    ask(app, Prompt("Rename", f"A new name for {name}:", name, check), named)


def fine_tune(app: BaseApp, reference: str) -> None:
    def show_form(base: Model) -> None:
        app.call_later(app.go, "train", "fine_tune", base)

    def work(progress: Progress) -> Model:
        base = open_model(reference, progress=progress)
        base_settings(base)  # an unfinished run is refused here
        return base

    Task(app).start(work, show_form, label=f"Opening {Path(reference).name}", hold_keys=True)


def share(app: BaseApp, name: str) -> None:
    def done(result: sharing.Access) -> None:
        app.notify(" ".join([result.summary, *result.notices]))

    if sharing.is_name_shared(name):
        question, change = f"{name} is shared. Make it private again?", sharing.unshare
    else:
        question = f"Let every user of this server use {name}? Its text stays private."
        change = sharing.share
    confirm(app, "Share", question, lambda: Task(app).start(lambda _: change(name), done))


def verify(app: BaseApp, reference: str) -> None:
    def work(progress: Progress) -> str:
        if set_runs(reference):
            return listing.verify_set(reference, progress)
        return listing.verify(open_model(reference, progress=progress), progress)

    Task(app).start(work, app.notify, label=f"Checking {Path(reference).name}")


def delete(app: BaseApp, name: str) -> None:
    def done(left_behind: str | None) -> None:
        app.run_list.poll(everything=True)
        app.models.forget([name, *runs])
        if left_behind:
            app.notify(left_behind)

    runs = _runs_in(app, name)
    what = f"the set {name}, with all its {len(runs)} runs," if runs else f"{name} and its vectors"
    question = f"Delete {what} for good?"
    confirm(app, "Delete", question, lambda: Task(app).start(lambda _: remove_models([name]), done))


def clean(app: BaseApp) -> None:
    def offer(found: Cleaned) -> None:
        kinds = [f"{size(kind.freed)} of {kind.kind}" for kind in found.kinds if kind.freed]
        if kinds:
            question = f"Free {', '.join(kinds)}? These are copies that no model or run needs."
            confirm(app, "Clean the caches", " ".join([question, *found.notices]), free)
        else:
            app.notify(" ".join(["The caches hold nothing that can go.", *found.notices]))

    def free() -> None:
        Task(app).start(lambda _: clean_workspace(), report, label="Cleaning")

    def report(done: Cleaned) -> None:
        app.notify(f"Freed {size(sum(kind.freed for kind in done.kinds))}.")

    Task(app).start(
        lambda _: clean_workspace(dry_run=True),
        offer,
        label="Looking at the caches",
        hold_keys=True,
    )
