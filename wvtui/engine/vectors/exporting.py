"""From a stored model to another tool's file."""

from contextlib import ExitStack
from pathlib import Path

from wvtui.engine.vectors.formats import WRITERS, implementation
from wvtui.engine.vectors.outlet import Outlet, require_free
from wvtui.engine.vectors.store import open_address
from wvtui.engine.workspace.progress import Progress, silent
from wvtui.engine.workspace.records import Record


def write(
    address: Record, file: str, format: str, *, replace: bool, progress: Progress = silent
) -> Record:
    """Returns the files written, and what the user should know about them."""
    with ExitStack() as pending:
        outlet = Outlet(open_address(address), Path(file), replace, progress, pending)
        implementation(WRITERS[format])(outlet)
        for path in outlet.files:  # one may have appeared meanwhile
            require_free(path, replace=replace)
    return {"files": list(map(str, outlet.files)), "notes": outlet.notes}
