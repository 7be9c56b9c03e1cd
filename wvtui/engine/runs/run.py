"""A run's folder, which is the only interface between its trainer and everyone else."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.runs.events import Log, latest_events, read_events
from wvtui.engine.runs.status import Status, read_status
from wvtui.engine.storage.home import (
    BUNDLED_MODEL,
    find_folder,
    home,
    named_folders,
    own_folder,
    refuse_unshared,
)
from wvtui.engine.storage.records import Record, expecting_fields, read_record, write_record
from wvtui.engine.training.design import Design
from wvtui.engine.training.settings import Settings

BENCHMARKS_FILE = "benchmarks.json"


class Request(StrEnum):
    """A file of this name asks the trainer, from any host. A pause lasts while its file does."""

    PAUSE = "pause"
    STOP = "stop"
    CHECKPOINT = "checkpoint"


@dataclass(frozen=True)
class Membership:
    name: str
    """The set's name."""
    label: str
    """The run's group, or its values of the varied settings. All its replicates share it."""
    place: int
    group: str | None = None
    """Under `--by`, the field's value or range, such as `Whig` or `1900-1949`."""
    design: Design = field(default_factory=Design)
    """As the whole set was asked for. A sweep of format 1 has the default."""
    is_sweep: bool = True
    """Whether it was started to rank its runs, and not to be studied as a whole."""
    notices: tuple[str, ...] = ()
    """About the whole set, such as groups that are too small."""
    group_place: int = 0
    """Among the groups. It keeps their order when a run is removed, or trained again."""

    @classmethod
    def from_record(cls, record: Record) -> "Membership":
        design = Design.from_values(record.get("design", {}))
        return cls(
            record["name"],
            record["label"],
            record["place"],
            record.get("group"),
            design,
            bool(record.get("is_sweep", True)),
            tuple(map(str, record.get("notices", ()))),
            int(record.get("group_place", 0)),
        )


@dataclass(frozen=True)
class Subset:
    """Which documents a run learns from. That stays so if the run leaves its set."""

    by: str | None
    bins: str | None
    group: str | None
    is_bootstrap: bool


@dataclass(frozen=True)
class Recipe:
    corpus: list[str]
    asked: Settings
    """As the user gave them, with None for each value that is chosen automatically."""
    created: float
    resolved: Settings | None = None
    stream: str | None = None
    """The key of its corpus's or its group's stream, once that has been read."""
    sweep: Membership | None = None
    base: Record | None = None
    """For a fine-tuning run, the base model's address and fingerprint."""
    piped: str | None = None
    """If any of the text came through a pipe, the digest of all of it."""
    benchmarks: list[str] = field(default_factory=list)
    """The names or paths of the user's own benchmarks. Their items are in `BENCHMARKS_FILE`."""
    subset: Subset | None = None

    @property
    def settings(self) -> Settings:
        return self.resolved or self.asked


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_own(self) -> bool:
        """Runs in the workspaces of WVTUI_PATH can only be watched."""
        return self.folder.parent == home() / "models"

    @property
    def inputs(self) -> Path:
        """Holds piped text until it has been read."""
        return self.folder / "inputs"

    def status(self) -> Status:
        try:
            return read_status(self.folder)
        except FileNotFoundError as error:
            raise WvtuiError(f"The run {self.name} has been removed.") from error

    def recipe(self) -> Recipe:
        with expecting_fields(path := self.folder / "run.json"):
            record = read_record(path)
            return Recipe(
                list(record["corpus"]),
                Settings.from_values(record["asked"]),
                float(record["created"]),
                Settings.as_trained(record["resolved"]) if record["resolved"] else None,
                record["stream"],
                Membership.from_record(record["sweep"]) if record.get("sweep") else None,
                record.get("base"),
                record.get("piped"),
                list(map(str, record.get("benchmarks", ()))),
                Subset(**record["subset"]) if record.get("subset") else None,
            )

    def write_recipe(self, recipe: Recipe) -> None:
        write_record(self.folder / "run.json", asdict(recipe))

    def request_file(self, request: Request) -> Path:
        return self.folder / f"{request}.request"

    def report(self) -> Record:
        """All about the run, as `status --json` prints it."""
        status, recipe = self.status(), self.recipe()
        report = asdict(status)
        process = report.pop("process")
        phases = ("prepare", "train", "checkpoint")
        seconds = {phase: report.pop(f"{phase}_seconds") for phase in phases}
        return {
            "name": self.name,
            **report,
            "host": process["host"],
            "pid": process["pid"],
            "seconds": seconds,
            "corpus": recipe.corpus,
            "sweep": recipe.sweep and recipe.sweep.name,
            "from": recipe.base and recipe.base["name"],
            "benchmarks": recipe.benchmarks,
            "settings": recipe.settings.used_values(),
            "usage": next(iter(latest_events(self.folder, Log.USAGE, 1)), None),
            "history": read_events(self.folder, Log.HISTORY),
            "score_history": read_events(self.folder, Log.SCORES),
        }


def is_run(folder: Path) -> bool:
    return (folder / "run.json").exists()


def find_run(name: str) -> Run:
    folder = find_folder(name)
    if folder is None and (runs := members_of(name)):
        raise WvtuiError(f"{name} is a set of runs. Name one of them, such as {runs[0].name}.")
    if folder is None:
        refuse_unshared(name)
        raise WvtuiError(f"There is no run named '{name}'. `wvtui list` shows them all.")
    if not is_run(folder):
        raise WvtuiError(f"{name} was not trained here, so it has no run. Try `wvtui info {name}`.")
    return Run(folder)


def all_runs() -> list[Run]:
    return [Run(folder) for folder in named_folders().values() if is_run(folder)]


def members_of(set_name: str) -> list[Run]:
    """A set's runs, in the order in which they train. The first workspace that has one wins."""
    places = {}
    for run in (Run(path) for name, path in named_folders().items() if name.startswith(set_name)):
        with suppress(WvtuiError, OSError):  # imported, damaged, or removed just now
            if (member := run.recipe().sweep) and member.name == set_name:
                places[run] = member.place
    parents = [run.folder.parent for run in places]
    return sorted((r for r in places if r.folder.parent == parents[0]), key=places.__getitem__)


class NameInUse(WvtuiError):
    def __init__(self, name: str) -> None:
        can_resume = is_run(own_folder(name))
        resuming = f"continue that run with `wvtui resume {name}`, " if can_resume else ""
        super().__init__(
            f"The name '{name}' is in use. Choose another, {resuming}"
            f"or free the name with `wvtui remove {name}`."
        )


def require_free_name(name: str) -> None:
    if own_folder(name).exists():
        raise NameInUse(name)
    if members_of(name):  # a model would hide the set from `status`, `stop`, `resume` and `rank`
        raise WvtuiError(f"The name '{name}' is in use by a set of runs. Choose another.")


def first_free_name(names: Iterable[str]) -> str:
    """Free in every workspace, and of sets too."""
    return next(name for name in names if not find_folder(name) and not members_of(name))


def require_set_name(name: str) -> None:
    """A model hides a set of its name, which could then be neither studied nor removed."""
    own_folder(name)
    if find_folder(name) or name == BUNDLED_MODEL:
        raise WvtuiError(f"The name '{name}' is in use by a model. Choose another.")


def set_named(name: str) -> list[Run]:
    """The runs of the set that the name stands for, unless it is a model's or a run's."""
    return [] if find_folder(name) else members_of(name)
