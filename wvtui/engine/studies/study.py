"""How a study declares itself. Its command, its method and its form all follow from this.

A front end makes the options, and then calls `check`, `open_subject` and `answer`.
"""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any, TypeVar, cast

from wvtui.engine.common.options import Option, Options, option, require_encoding
from wvtui.engine.common.progress import Progress
from wvtui.engine.library.model_sets import ModelSet, largest_group, open_set
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.report import Report
from wvtui.engine.vectors.model import Model

Opener = Callable[[str], Model]
"""A front end's way from a reference to a model."""
OptionsType = TypeVar("OptionsType", bound=type[Options])

OWN_PROCESS: ContextVar[bool] = ContextVar("own_process", default=False)
"""A command sets it. Its study may then import numba, which saves starting a child process."""


class Subject(Enum):
    """What a front end opens, and hands to `Study.run` first."""

    MODEL = auto()
    """Given a set, `Study.answer` runs the study on each member."""
    MODELS = auto()
    """A list of them, in the user's order."""
    NONE = auto()
    """The options name all that it needs, such as a corpus. It is handed None."""


def _open_all(references: Sequence[str], open_model: Opener) -> list[Any]:
    return list(map(open_model, references))


def _accept(options: Any) -> None:
    """The check of a study that reads nothing but its model."""


@dataclass(frozen=True)
class Study:
    question: str
    """How the Studies tab lists it, in at most 24 characters."""
    help: str
    options: type[Options]
    run: Callable[[Any, Any, Progress], Report]
    """From the subject and the options. It reads nothing from the terminal, and prints nothing."""
    subject: Subject = Subject.MODEL
    check: Callable[[Any], object] = _accept
    """Finds fault with the options before a model opens, which may take minutes. `run` does too."""
    check_set: Callable[[ModelSet, Any], None] | None = None
    """Refuses options that cannot apply to all of a set's models."""
    open_models: Callable[[Sequence[str], Opener], list[Any]] = _open_all
    """For several models. A study that takes sweeps too opens their members here."""
    models_help: str = "Names or vector files."
    takes_model_options: bool = True
    """Whether its models may be opened with `--limit`, `--vectors` and `--encoding`."""
    is_listed: bool = True
    """Whether the Studies tab lists it. The others have screens of their own."""
    is_picture: bool = False
    """Whether people see a map in place of its table. Its command then takes `--draw`."""
    needs_one_space: bool = False
    """It relates all documents. Given groups, it takes the largest one's vectors for them all."""
    run_set: Callable[[ModelSet, Any, Progress], Report] | None = None
    """For a study whose result is too large to pool row by row, or cannot be pooled at all."""
    written_files: Callable[[Any, Any], list[Path]] | None = None
    """From the subject and the options, if it writes its own `out`. No form runs it unasked."""

    def open_subject(self, references: Sequence[str], open_model: Opener) -> Any:
        if self.subject is Subject.MODELS:
            return self.open_models(references, open_model)
        if self.subject is Subject.NONE:
            return None
        return open_set(references[0], open_model) or open_model(references[0])

    def answer(self, subject: Any, options: Any, progress: Progress) -> Report:
        if not isinstance(subject, ModelSet):
            return self.run(subject, options, progress)
        from wvtui.engine.corpus.files import as_files, is_pipe

        if any(map(is_pipe, getattr(options, "corpus", ()))):  # the first member would drain it
            with as_files(options.corpus) as paths:
                copied = replace(options, corpus=tuple(map(str, paths)))
                return self.answer(subject, copied, progress)
        if subject.by and self.needs_one_space:
            label, models = largest_group(subject)
            report = self.answer(
                models if models.has_replicates else models.models[0], options, progress
            )
            note = (
                f"All documents need one space, so the vectors are those of {label}, the largest "
                "group. A model trained without --by would treat the groups alike."
            )
            details = report.details | {
                "notes": [note, *report.details.get("notes", report.notes)],
                "group": label,
            }
            return replace(report, notes=[note, *report.notes], details=details)
        if self.check_set:
            self.check_set(subject, options)
        if self.run_set:
            return self.run_set(subject, options, progress)
        from wvtui.engine.studies.over_sets import run_over  # a lookup in a model needs none of it

        return run_over(subject, lambda model, report: self.run(model, options, report), progress)


def encoding_option() -> Any:
    """For a study that reads the user's files. Its command opens the model with it too."""
    help = "That of files which are not UTF-8, such as cp1251."
    return option(str, None, help, validate=require_encoding)


def k_option(default: int | None, help: str, minimum: int = 1, **allowed: Any) -> Any:
    return option(int, default, help, spelled="-k", minimum=minimum, **allowed)


def with_settings(settings: Iterable[Option]) -> Callable[[OptionsType], OptionsType]:
    """Add another group's settings behind a study's own options."""

    def extend(own: OptionsType) -> OptionsType:
        fields = [(setting.name, Any, _field(as_setting(setting))) for setting in settings]
        extended = dataclasses.make_dataclass(own.__name__, fields, bases=(own,), frozen=True)
        extended.__module__ = own.__module__
        return cast(OptionsType, extended)

    return extend


def as_setting(option: Option) -> Option:
    """Without its default, so that a value that was given can be told from one that was not."""
    help = f"{option.help} Default: {option.default}." if option.default else option.help
    return replace(option, default=None, help=help, is_setting=True)


def _field(setting: Option) -> Any:
    return option(**{key: value for key, value in vars(setting).items() if key != "name"})


def given_settings(options: Options) -> Record:
    """Those of the settings from `with_settings` that were given."""
    values = {one.name: getattr(options, one.name) for one in options.declared() if one.is_setting}
    return {name: value for name, value in values.items() if value is not None}
