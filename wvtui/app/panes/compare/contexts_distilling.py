"""The form that turns a transformer into an ordinary model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from wvtui.app.dialogs.options import FormDialog
from wvtui.app.panes.corpus.reading import join_paths, split_paths
from wvtui.app.widgets.form import Field
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Option
from wvtui.engine.contextual.options import DistillOptions
from wvtui.engine.corpus.files import locate
from wvtui.engine.runs.run import require_free_name
from wvtui.engine.storage.home import find_folder, is_name

_NAME = Option("name", str, "", "What to call the new model.")
_CORPUS = Option("corpus", str, "", "The files, folders or sample to average over.")


@dataclass(frozen=True)
class Order:
    name: str
    corpus: list[str]
    options: DistillOptions


class DistillForm(FormDialog[Order]):
    def __init__(self, transformer: str, corpus: Sequence[str]) -> None:
        super().__init__(f"Distill {transformer}", "start", [DistillOptions.declared()], {})
        self._name_field = Field(_NAME, _free_name(Path(transformer).name))
        self._corpus = Field(_CORPUS, join_paths(corpus))

    def leading_fields(self) -> Iterable[Field]:
        return self._name_field, self._corpus

    def action_submit(self) -> None:
        try:
            require_free_name(self._name_field.value)
            locate(corpus := split_paths(self._corpus.value))
            self.answer(
                Order(self._name_field.value, corpus, DistillOptions.among(self.form.values()))
            )
        except WvtuiError as error:
            self.refuse(error)


def _free_name(stem: str) -> str:
    stem = stem if is_name(f"{stem}-static-99") else "transformer"
    names = (f"{stem}-static" + f"-{number}" * (number > 1) for number in count(1))
    return next(name for name in names if not find_folder(name))
