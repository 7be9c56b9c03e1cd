"""Time a whole command, and find its peak memory."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

SCRATCH = Path(__file__).parents[1] / "scratch"


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_bytes: int
    """Resident memory, mapped files included, summed over the command and its children."""
    peak_anonymous_bytes: int
    output: str

    def json(self):
        return json.loads(self.output)


def keep_bytecode() -> None:
    """Let both sides start from compiled bytecode, as installed packages do."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(SCRATCH / "bytecode")


def measure(command: list, **options) -> Measured:
    """Run a command to its end. Memory is sampled 20 times a second."""
    peak = anonymous = 0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=errors, **options)
        family, listed = [process], began
        while process.poll() is None:
            with suppress(psutil.Error):
                if time.perf_counter() - listed > 0.5:  # listing children is the costly part
                    family, listed = [process, *process.children(True)], time.perf_counter()
                memory = [member.memory_info() for member in family]
                peak = max(peak, sum(part.rss for part in memory))
                anonymous = max(anonymous, sum(part.rss - part.shared for part in memory))
            for _ in range(10):
                if process.poll() is None:
                    time.sleep(0.005)
        seconds = time.perf_counter() - began
        output.seek(0), errors.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(f"{command} failed:\n{errors.read()[-2000:]}")
        return Measured(seconds, peak, anonymous, output.read())


def peer_folder(name: str) -> Path:
    """Where a slow peer leaves its vectors, and where its measurement is kept."""
    folder = SCRATCH / "peers" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def measure_peer(name: str, command: list, *, reuse: bool) -> Measured:
    """Measure a peer or, with `reuse`, take this machine's last measurement of it."""
    kept = peer_folder(name) / "measured.json"
    if reuse and kept.exists():
        return Measured(**json.loads(kept.read_text()))
    measured = measure(command)
    kept.write_text(json.dumps(asdict(measured)))
    return measured
