"""The model or the set that all panes ask, and the model's index."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App
from textual.signal import Signal

from wvtui.app.background import Task
from wvtui.app.dialogs.catalogue import offer_download
from wvtui.app.dialogs.dialog import choose
from wvtui.app.preferences import recall, remember
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.io.catalogue import NotDownloaded
from wvtui.engine.library.model_sets import ModelSet, grown, open_set
from wvtui.engine.library.opening import open_model
from wvtui.engine.search.floor import AUTO, MinCount
from wvtui.engine.search.index import Index
from wvtui.engine.storage.home import BUNDLED_MODEL, find_folder
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.store import refreshed
from wvtui.render.command import shell_command


class OpenModel:
    def __init__(self, app: App[None]) -> None:
        self.current: Model | None = None
        """Of a set, the member with the most words, from which a box completes what is typed."""
        self.set: ModelSet | None = None
        self.reference = ""
        self.index: Index | None = None
        self.has_floor = True
        """Whether rare words are left out of the answers, in this model and in any other."""
        self.changed: Signal[None] = Signal(app, "model")
        self.name_changed: Signal[dict[str, str]] = Signal(app, "name")
        """It carries the new name by the old one."""
        self._app = app
        self._opening, self._following, self._indexing = Task(app), Task(app), Task(app)
        self._indexed: Model | None = None

    @property
    def is_opening(self) -> bool:
        return self._opening.is_busy

    def min_count(self, *models: Model | None) -> MinCount:
        """What to ask these models with. Without counts, `auto` would only add a remark."""
        has_counts = any(model and model.counts is not None for model in models)
        return AUTO if self.has_floor and has_counts else None

    def toggle_floor(self) -> None:
        self.has_floor = not self.has_floor
        self.changed.publish(None)

    def open(self, reference: str, vectors: str | None = None, *, quietly: bool = False) -> None:
        """The model before stays open until this one is ready.

        `quietly` is for a model that nobody asked for: if it is gone, the bundled one serves.
        """

        def load(progress: Progress) -> Model | ModelSet:
            opener = partial(open_model, vectors=vectors, progress=progress)
            return open_set(reference, opener) or opener(reference)

        def opened(found: Model | ModelSet) -> None:
            if not quietly and reference != self.reference and isinstance(found, Model):
                for notice in found.notices:
                    self._app.notify(notice)
            is_named = isinstance(found, ModelSet) or find_folder(reference)
            if not quietly and (reference == BUNDLED_MODEL or is_named):
                remember(model=reference)
            self.reference = reference
            self._take(found)

        def failed(error: WvtuiError) -> None:
            if not quietly or reference == BUNDLED_MODEL:
                self._offer_remedy(reference, error)
            if not self.current and reference != BUNDLED_MODEL:
                self.open(BUNDLED_MODEL, quietly=True)
            self.changed.publish(None)

        self._opening.start(
            load,
            opened,
            failed,
            label=f"Opening {Path(reference).name}",
        )

    def command(self, study: str, /, **options: Any) -> str:
        """The shell command that asks this of the open model."""
        side = self.current and self.current.other_side
        return shell_command(study, [self.reference], options, vectors=side)

    def follow_run(self) -> None:
        """An unfinished model moves on to its latest snapshot, and a set takes in new members."""
        model, models = self.current, self.set
        if not model or self._following.is_busy or self.is_opening:
            return
        if models and models.unfinished:
            self._following.start(lambda _: grown(models), self._take, lambda _: None)
        elif model.progress < 1:
            self._following.start(lambda _: refreshed(model), self._take, lambda _: None)

    def forget(self, names: Collection[str]) -> None:
        """The models or sets of these names have been deleted."""
        if self.reference in names:
            self.open(BUNDLED_MODEL)
        else:
            self._drop_members(names)

    def renamed(self, names: dict[str, str]) -> None:
        """From each old name to the new one."""
        self.name_changed.publish(names)
        match recall().get("compared"):
            case {"models": [*references], "open": str(opened)}:
                opened, *models = (renamed_reference(str(r), names) for r in (opened, *references))
                remember(compared={"models": models, "open": opened})
        if self.reference in names:
            self.open(names[self.reference])
        else:
            self._drop_members(names)

    def _drop_members(self, names: Collection[str]) -> None:
        staying = [model.name not in names for model in self.set.models] if self.set else []
        if not all(staying):
            self.open(self.reference if any(staying) else BUNDLED_MODEL)

    def want_index(self, *, again: bool = False) -> None:
        """Open or build the index, once for each model. Until then, search is exact."""
        model = self.current
        if model is None or self.set or (model is self._indexed and not again):
            return
        self._indexed = model

        def ready(index: Index | None) -> None:
            self.index = index
            if again and not index:
                self._app.notify(f"An index would not help {model.name} now, so search is exact.")

        def work(progress: Progress) -> Index | None:
            from wvtui.engine.library.indexing import ensure_index  # no part of the first screen

            return ensure_index(model, progress)

        self._indexing.start(work, ready, label=f"Indexing {model.name}")

    def _take(self, found: Model | ModelSet) -> None:
        models, now = found if isinstance(found, ModelSet) else None, self.current
        # A copy, since the panes tell by its identity that they have something new to show.
        model = found if isinstance(found, Model) else replace(max(found.models, key=len))
        is_same = now and (model.fingerprint, model.folder) == (now.fingerprint, now.folder)
        if is_same and models is self.set:
            return
        self._following.cancel()
        self._indexing.cancel()
        self.current, self.set, self.index = model, models, None
        self.changed.publish(None)

    def _offer_remedy(self, reference: str, error: WvtuiError) -> None:
        from wvtui.engine.vectors.format_detection import SeveralFiles  # with every file format

        if isinstance(error, SeveralFiles):
            archive = error.path
            title = f"Which file of {Path(archive).name}?"
            choose(self._app, title, error.members, lambda name: self.open(f"{archive}/{name}"))
        elif isinstance(error, NotDownloaded):
            offer_download(self._app, error.item, lambda: self.open(reference))
        else:
            self._app.notify(str(error), severity="error")


def renamed_reference(reference: str, names: Mapping[str, str]) -> str:
    name, colon, group = reference.partition(":")
    return names.get(name, name) + colon + group
