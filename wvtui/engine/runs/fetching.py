"""Downloads, as jobs that can be cancelled even while the server is silent."""

from pathlib import Path

from wvtui.engine.io.sources import Source
from wvtui.engine.runs.converting import convert
from wvtui.engine.runs.jobs import run_job
from wvtui.engine.workspace.catalogue import Item
from wvtui.engine.workspace.errors import explained
from wvtui.engine.workspace.home import own_folder
from wvtui.engine.workspace.progress import Progress, silent


def download(item: Item, progress: Progress = silent) -> Path:
    """Get a catalogue entry, unless a workspace has it. Vectors become a model of its name."""
    if local := item.local:
        return local
    with explained():
        if not item.own_file.exists():  # a conversion that was cancelled leaves its checked file
            fetch(item.url, item.own_file, progress, size=item.bytes, checksum=item.checksum)
        if item.kind != "vectors":
            return item.own_file
        convert(Source(item.own_file, label=item.url), own_folder(item.name), progress)
        item.own_file.unlink(missing_ok=True)
    return own_folder(item.name)


def fetch(url: str, file: Path, progress: Progress, **expected: object) -> None:
    job = "wvtui.engine.workspace.downloading:download_file"
    run_job(job, progress, url=url, file=str(file), **expected)
