"""On a GPU: a self-test, then speed and quality beside this machine's CPUs, within five minutes.

python -m benchmarks.gpu wiki17.txt.xz

Each figure is printed as it comes, the most important first. All work is done in child processes,
under a deadline, so a part that fails or hangs loses only its own figures.
"""

import argparse
import gzip
import json
import lzma
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.resources import permitted_cpus
from wvtui.engine.runs.events import Log, read_events
from wvtui.engine.runs.heartbeat import describe_card
from wvtui.engine.training.gpu.break_even import START_SECONDS
from wvtui.engine.training.gpu.device_selection import place
from wvtui.engine.training.gpu.device_spec import spec_of
from wvtui.engine.training.gpu.nvml import read_cards, read_driver
from wvtui.engine.training.settings import Settings

TARGET_CARDS, TARGET_WORDS_PER_SECOND = ("H100", "H200"), 200e6
QUALITY_MARGIN = 0.02
THREADS = (1, 2, 4, 8, 16)

WORD2VEC = {"dim": 100, "window": 5, "negative": 5, "sample": 1e-4}
RECIPES = {
    "skip-gram": WORD2VEC | {"algorithm": "skipgram", "epochs": 50},
    "CBOW": WORD2VEC | {"algorithm": "cbow", "epochs": 15},
    "fastText": WORD2VEC | {"algorithm": "fasttext", "epochs": 5},
    "GloVe": {"algorithm": "glove", "dim": 50, "window": 15, "epochs": 15},
}

_ROOT = Path(__file__).parents[1]
_WVTUI = [sys.executable, "-m", "wvtui"]
SECONDS = 285
"""The rest of the five minutes is for starting and for tidying up."""

say = partial(print, flush=True)


@dataclass(frozen=True)
class Trained:
    report: dict
    folder: Path
    seconds: float
    """Of the whole command."""

    @property
    def words_per_second(self) -> float:
        """Over the whole training phase, with its scores and checkpoints."""
        (description,) = self.folder.glob("snapshots/*/model.json")
        tokens = json.loads(description.read_text())["corpus"]["tokens"]
        return tokens * self.report["settings"]["epochs"] / self.report["seconds"]["train"]

    @property
    def usual_words_per_second(self) -> float:
        """The median over the points of its curve, which leaves the start and the end out."""
        return median(point["words_per_second"] for point in self.report["history"])

    def describe_speed(self) -> str:
        return (
            f"{self.words_per_second / 1e6:.1f}M words/s sustained for "
            f"{self.report['seconds']['train']:.1f} s, median "
            f"{self.usual_words_per_second / 1e6:.1f}M, on {self.report['device']}"
        )


@dataclass
class Bench:
    corpus: Path
    scratch: Path
    device: str
    deadline: float = float("inf")
    """Of the part that is under way."""
    faults: list[str] = field(default_factory=list)
    runs: list[Trained] = field(default_factory=list)

    def work(self, parts: Sequence["Part"], end: float) -> None:
        """A part may take twice its share of the time left, and leaves the rest half of theirs."""
        weights = [weight for _, weight, _ in parts]
        reserve = (end - time.monotonic()) / sum(weights) / 2
        for number, (name, weight, measure) in enumerate(parts):
            now, later = time.monotonic(), sum(weights[number + 1 :])
            share = weight / (weight + later)
            self.deadline = min(now + 2 * share * (end - now), end - reserve * later)
            try:
                measure(self)
            except Exception as error:  # noqa: BLE001 (whatever it is, the next part must run)
                self.faults.append(name)
                say(f"{name}: FAILED. {type(error).__name__}: {error}")

    def judge(self, what: str, figure: str, *, met: bool) -> None:
        say(f"{what}: {figure}: {'met' if met else 'MISSED'}")
        if not met:
            self.faults.append(what)

    def call(self, command: Sequence[object], home: str = "home", *, shown: bool = False) -> str:
        """A command's output. At the deadline it is killed, with all that it has started."""
        environment = os.environ | {"WVTUI_HOME": str(self.scratch / home)}
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            child = subprocess.Popen(
                list(map(str, command)),
                stdout=None if shown else output,
                stderr=errors,
                cwd=_ROOT,
                env=environment,
                start_new_session=True,
            )
            try:
                code = child.wait(max(self.deadline - time.monotonic(), 0))
                fault = f"It ended with code {code}." if code else None
            except subprocess.TimeoutExpired:
                fault = "It ran out of time."
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                with suppress(subprocess.TimeoutExpired):  # it may be stuck in the driver
                    child.wait(1)
            output.seek(0), errors.seek(0)
            if fault:
                last_words = (f"    {line}" for line in errors.read().splitlines()[-12:])
                raise subprocess.SubprocessError("\n".join([fault, *last_words]))
            return output.read()

    def train(self, recipe: dict, device: str, home: str = "home") -> Trained:
        name = f"run-{os.urandom(4).hex()}"
        options = [f"--{setting}={value}" for setting, value in recipe.items()]
        command = [*_WVTUI, "train", self.corpus, "--tokenizer=whitespace", *options]
        command += ["--device", device, "--name", name, "--foreground", "--json"]
        folder, began = self.scratch / home / "models" / name, time.perf_counter()
        try:
            report = json.loads(self.call(command, home))
        except subprocess.SubprocessError:
            with suppress(OSError):  # the scratch folder will be gone when someone looks
                say((folder / "log.txt").read_text()[-2000:])
            raise
        self.runs.append(Trained(report, folder, time.perf_counter() - began))
        for notice in report["notices"]:
            say(f"    {notice}")
        return self.runs[-1]

    def scores(self, run: Trained) -> dict[str, float]:
        command = [*_WVTUI, "eval", run.folder.name, "ws353", "google-analogies", "--json"]
        output = self.call([*command, "--vocab-limit", 30_000], run.folder.parents[1].name)
        similarity, analogies = json.loads(output)["results"]
        return {"WS-353": similarity["spearman"], "analogies": analogies["accuracy"]}


Part = tuple[str, int, Callable[[Bench], None]]
"""Its name, its share of the time, and what it does."""


def self_test(bench: Bench) -> None:
    program = f"from benchmarks.gpu import check_kernels; check_kernels({bench.device!r})"
    bench.call([sys.executable, "-c", program], shown=True)


def check_kernels(device: str) -> None:
    """In a child: each kernel against the reference, as before a run. This compiles them too."""
    began = time.perf_counter()

    import torch
    import triton

    from wvtui.engine.training.gpu.fused import launching

    say(f"self-test: torch {torch.__version__}, Triton {triton.__version__}")
    count, shapes, is_sound = launching.resident_programs, [], True

    def count_and_note(card, **takes):
        shapes.append(
            f"; {takes['registers']} registers, {takes['shared_bytes']} bytes of shared memory, "
            f"{count(card, **takes)} resident programs"
        )
        return count(card, **takes)

    for name, recipe in RECIPES.items():
        try:
            with patch.object(launching, "resident_programs", count_and_note):
                placement = place(Settings(device=device, **recipe))
            has_passed, details = placement.fused, " ".join([placement.label, *placement.notices])
        except WvtuiError as error:
            has_passed, details = False, str(error)
        verdict, seconds = "passed" if has_passed else "FAILED", time.perf_counter() - began
        say(f"self-test, {name}: {verdict} after {seconds:.1f} s: {details}{''.join(shapes[-1:])}")
        is_sound, began = is_sound and has_passed, time.perf_counter()
        shapes.clear()
    sys.exit(0 if is_sound else 1)


def compare(name: str, bench: Bench) -> None:
    """The GPU's figures are out before the slower CPU begins."""
    recipe = RECIPES[name]
    what = f"{name}, {recipe['epochs']} epochs"
    gpu = bench.train(recipe, bench.device)
    if name == "skip-gram" and any(card in gpu.report["device"] for card in TARGET_CARDS):
        figure = f"{gpu.describe_speed()}; the target is {TARGET_WORDS_PER_SECOND / 1e6:.0f}M"
        bench.judge(what, figure, met=gpu.words_per_second >= TARGET_WORDS_PER_SECOND)
    else:
        say(f"{what}: {gpu.describe_speed()}")
    ours = bench.scores(gpu)
    say(f"{what}: " + ", ".join(f"{key} {score:.3f}" for key, score in ours.items()))
    cpu = bench.train(recipe, "cpu")
    say(f"{what}, for comparison: {cpu.describe_speed()}")
    for key, theirs in bench.scores(cpu).items():
        figure = f"{ours[key]:.3f}, and the CPU's {theirs:.3f}; {QUALITY_MARGIN} less is allowed"
        bench.judge(f"{what}, {key}", figure, met=ours[key] >= theirs - QUALITY_MARGIN)


def whole_command(bench: Bench) -> None:
    """From the text to the model, with nothing cached but the compiled kernels."""
    besides = []
    for number, device in enumerate((bench.device, "cpu")):
        run = bench.train(RECIPES["skip-gram"] | {"epochs": 5}, device, f"cold-{number}")
        phases = run.report["seconds"]
        besides.append(run.seconds - phases["train"])
        say(
            f"whole command, 5 epochs: {run.seconds:.1f} s, of which {phases['prepare']:.1f} s "
            f"preparing and {phases['train']:.1f} s training, on {run.report['device']}"
        )
    say(
        f"whole command: starting the GPU adds {besides[0] - besides[1]:.1f} s, "
        f"and --device auto allows for {START_SECONDS:g} s"
    )


def readings(bench: Bench) -> None:
    for card in (cards := read_cards()):
        say(f"NVML, at rest: {describe_card(card)}; driver {read_driver()}")
    events = (event for run in bench.runs for event in read_events(run.folder, Log.USAGE))
    if not (recorded := [card for event in events for card in event.get("gpus", [])]):
        raise LookupError("No run recorded a reading." if cards else "NVML reads no card.")
    busiest = max(recorded, key=lambda card: (card.get("load", 0), card.get("power", 0)))
    say(f"NVML, the busiest of {len(recorded)} readings in training: {describe_card(busiest)}")


def cpu_kernel(threads: int, bench: Bench) -> None:
    what = f"CPU kernel, --threads {threads}"
    if threads > permitted_cpus():
        say(f"{what}: not measured, since this process may use {permitted_cpus()} CPUs")
        return
    recipe = RECIPES["skip-gram"] | {"threads": threads, "epochs": 1 + threads // 2}
    say(f"{what}: {bench.train(recipe, 'cpu').describe_speed()}")


PARTS: list[Part] = [
    ("self-test", 40, self_test),
    ("skip-gram", 75, partial(compare, "skip-gram")),
    ("whole command", 25, whole_command),
    ("CBOW", 30, partial(compare, "CBOW")),
    ("fastText", 35, partial(compare, "fastText")),
    ("GloVe", 40, partial(compare, "GloVe")),
    ("NVML", 1, readings),
    *((f"CPU kernel, --threads {count}", 8, partial(cpu_kernel, count)) for count in THREADS),
]


def unpacked(corpus: Path, folder: Path) -> Path:
    """Or the whole command would mostly measure the decompression."""
    if not (opener := {".xz": lzma.open, ".gz": gzip.open}.get(corpus.suffix)):
        return corpus.resolve()
    with opener(corpus) as packed, (folder / corpus.stem).open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    return folder / corpus.stem


def main() -> None:
    began, parser = time.monotonic(), argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="tokenised English text; it may be .xz or .gz")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="the time for all parts")
    given = parser.parse_args()
    try:
        if spec_of(Settings(device=given.device)).kind != "cuda":
            raise WvtuiError("--device takes cuda or cuda:N.")
        if not given.corpus.is_file():
            raise WvtuiError(f"There is no file {given.corpus}.")
    except WvtuiError as error:
        parser.exit(1, f"{error}\n")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        bench = Bench(unpacked(given.corpus, Path(scratch)), Path(scratch), given.device)
        bench.work(PARTS, began + given.seconds)
    verdict = f"Failed or missed: {'; '.join(bench.faults)}" if bench.faults else "All is well"
    say(f"{verdict}. It took {time.monotonic() - began:.0f} s, with {permitted_cpus()} CPUs.")
    sys.exit(1 if bench.faults else 0)


if __name__ == "__main__":
    main()
