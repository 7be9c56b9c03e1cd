"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from wvtui.cli.printing import progress_bar
from wvtui.engine.runs.opening import BUNDLED_MODEL, open_model
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.home import named_folders
from wvtui.engine.workspace.options import Option

Command = Callable[..., None]


def _names(incomplete: str) -> list[str]:
    return [name for name in named_folders() if name.startswith(incomplete)]


def _models(incomplete: str) -> list[str]:
    return _names(incomplete) + [BUNDLED_MODEL] * BUNDLED_MODEL.startswith(incomplete)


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
Corpus = Annotated[
    list[str],
    typer.Argument(help="Files and folders, a sample's name, or - for standard input."),
]


def opened(reference: str, limit: int | None = None) -> Model:
    with progress_bar() as progress:
        return open_model(reference, limit=limit, progress=progress)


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
    annotation = Annotated[option.kind | None, declared]  # type: ignore[name-defined]
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
