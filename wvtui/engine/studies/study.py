"""How a study declares itself. Its command, its method and its form all follow from this."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from wvtui.engine.common.options import Options, option
from wvtui.engine.common.progress import Progress
from wvtui.engine.studies.report import Report


class Subject(Enum):
    """What a front end opens, and hands to `Study.run` first."""

    MODEL = auto()
    MODELS = auto()
    """A list of them, in the user's order."""
    NONE = auto()
    """The options name all that it needs, such as a corpus. It is handed None."""


@dataclass(frozen=True)
class Study:
    question: str
    """How the Studies tab lists it, in at most 24 characters."""
    help: str
    options: type[Options]
    run: Callable[[Any, Any, Progress], Report]
    """From the subject and the options. It reads nothing from the terminal, and prints nothing."""
    subject: Subject = Subject.MODEL


def encoding_option() -> Any:
    """For a study that reads the user's files. Its command opens the model with it too."""
    return option(str, None, "That of files which are not UTF-8, such as cp1251.")
