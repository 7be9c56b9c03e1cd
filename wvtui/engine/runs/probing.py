"""The classifier probe as a job, which keeps torch out of the caller."""

from wvtui.engine.analysis.probe import Probe, probe
from wvtui.engine.evaluation.labelled import read_labelled
from wvtui.engine.runs.jobs import run_job
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.store import open_address
from wvtui.engine.workspace.progress import Progress, silent
from wvtui.engine.workspace.records import Record


def probe_files(
    model: Model,
    train: str,
    test: str,
    *,
    text_field: str | None = None,
    label_field: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Probe:
    files, fields = [train, test], [text_field, label_field, encoding]
    job = f"{__name__}:probe_job"
    return Probe(**run_job(job, progress, address=model.address, files=files, fields=fields))


def probe_job(
    address: Record, files: list[str], fields: list[str | None], progress: Progress
) -> Record:
    model = open_address(address)
    progress("reading", None)
    train, test = (read_labelled(file, *fields) for file in files)
    return probe(model, train, test, progress).report()
