"""Commands that open the workbench."""

from wvtui.cli.arguments import Name
from wvtui.cli.following import follow
from wvtui.engine.runs.run import find_run


def open_workbench() -> None:
    """Open the workbench."""
    raise NotImplementedError


def watch(name: Name) -> None:
    """Watch a run."""
    follow(find_run(name), print)
