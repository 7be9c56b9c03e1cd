"""Arguments and options that several commands share."""

import glob
import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypeVar

import typer

from wvtui.cli.printing import notify, progress_bar
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Option, require_encoding
from wvtui.engine.library.opening import open_model
from wvtui.engine.storage.home import BUNDLED_MODEL, named_folders
from wvtui.engine.vectors.model import Model, Side

Command = Callable[..., None]
Result = TypeVar("Result")


def _names(incomplete: str) -> list[str]:
    return [name for name in named_folders() if name.startswith(incomplete)]


def _models(incomplete: str) -> list[str]:
    """Names or, where none fits, paths."""
    names = _names(incomplete) + [BUNDLED_MODEL] * BUNDLED_MODEL.startswith(incomplete)
    return list(dict.fromkeys(names)) or sorted(glob.glob(f"{glob.escape(incomplete)}*"))  # noqa: PTH207


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Name = Annotated[str, typer.Argument(help="A name from `wvtui list`.", autocompletion=_names)]
ModelName = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help=f"A name from `wvtui list`, {BUNDLED_MODEL}, or a vector file.",
        autocompletion=_models,
    ),
]
Limit = Annotated[
    int | None, typer.Option(min=1, metavar="K", help="Take only the model's first K words.")
]
Vectors = Annotated[
    Side | None,
    typer.Option(help="A trained model's side. Default: word, and mean for GloVe."),
]


def _known_encoding(name: str | None) -> str | None:
    require_encoding(name)
    return name


Encoding = Annotated[
    str | None,
    typer.Option(
        help="That of files which are not UTF-8, such as cp1251.", callback=_known_encoding
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Corpus = Annotated[
    list[str],
    typer.Argument(
        help="Files and folders, a sample's or a download's name, or - for standard input."
    ),
]


def opened(
    reference: str,
    limit: int | None = None,
    vectors: str | None = None,
    encoding: str | None = None,
    *,
    quiet: bool = False,
) -> Model:
    """The model, after asking what only the user can say. A new conversion gives its report."""
    converting = False

    def attempt(member: str | None = None) -> Model:
        with progress_bar() as progress:

            def report(phase: str, done: float | None) -> None:
                nonlocal converting
                converting = True
                progress(phase, done)

            place = f"{reference}/{member}" if member else reference
            return open_model(
                place, limit=limit, vectors=vectors, encoding=encoding, progress=report
            )

    model = confirmed(attempt)
    if converting and not quiet:
        notify(*model.notices)
    elif model.folder and not quiet and model.folder.parents[3].name == "cache":
        notify(*(notice for notice in model.notices if "not UTF-8" in notice))
    return model


def confirmed(attempt: Callable[..., Result]) -> Result:
    """Try something. At a terminal, offer the download or the choice of file that it lacks.

    The second attempt is given the archive's member that was picked, if that was the question.
    """
    try:
        return attempt()
    except WvtuiError as error:
        from wvtui.cli.downloading import settle

        return attempt(*settle(error))


def with_options(options: Iterable[Option]) -> Callable[[Command], Command]:
    """Give a command an option for each declared setting. They arrive in its `**values`."""

    def extend(command: Command) -> Command:
        own = list(inspect.signature(command).parameters.values())[:-1]
        command.__signature__ = inspect.Signature([*own, *map(_parameter, options)])  # type: ignore[attr-defined]
        return command

    return extend


def given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _parameter(option: Option) -> inspect.Parameter:
    """It defaults to None, so that a value given can be told from one that was not."""
    declared = typer.Option(
        f"{option.flag}/--no-{option.flag[2:]}" if option.kind is bool else option.flag,
        help=option.help + (f" Default: {option.default}." if option.default else ""),
        show_default=False,
        rich_help_panel="Settings",
    )
    kind = list[str] if option.joined_by else option.kind
    annotation = Annotated[kind | None, declared]  # type: ignore[valid-type]
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
