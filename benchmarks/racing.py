"""What the training benchmarks share: whole commands from text to model, and their scores."""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measuring import Measured, measure, measure_peer, peer_folder
from benchmarks.reporting import PEERS, WVTUI
from wvtui.engine.common.resources import permitted_cpus
from wvtui.engine.evaluation.benchmarks import evaluate
from wvtui.engine.library.opening import open_model

BENCHMARKS = {"WS-353": "ws353", "SimLex": "simlex999", "analogies": "google-analogies"}
WORD2VEC = {"dim": 100, "window": 5, "negative": 5, "sample": 1e-4, "min_count": 5, "epochs": 5}
VOCAB_LIMIT = 30_000


@dataclass(frozen=True)
class Result:
    measured: Measured
    phases: dict
    """Seconds to prepare and to train."""
    model: str

    @property
    def seconds(self) -> float:
        return self.measured.seconds

    @property
    def working_seconds(self) -> float:
        """For a peer: without its start, and the export that only serves our scoring."""
        return sum(self.phases.get(phase, 0) for phase in ("prepare", "train"))

    def scores(self) -> dict[str, float]:
        model = open_model(self.model)
        return {
            name: evaluate(model, benchmark, vocab_limit=VOCAB_LIMIT).score
            for name, benchmark in BENCHMARKS.items()
        }


@dataclass(frozen=True)
class Race:
    corpus: Path
    threads: int
    reuse: bool

    def ours(self, name: str, **settings: object) -> Result:
        """From the text, with nothing cached but the compiled kernels."""
        settings = {"tokenizer": "whitespace", "threads": self.threads, "device": "cpu"} | settings
        options = [part for key, value in settings.items() for part in (_flag(key), value)]
        home = Path(os.environ["WVTUI_HOME"]) / name
        environment = os.environ | {"WVTUI_HOME": str(home)}
        command = [*WVTUI, "train", *options, "--json", "--name"]
        measure([*command, "warm-up", "sample-en", "--max-tokens", 50_000], env=environment)
        measured = measure([*command, name, self.corpus], env=environment)
        return Result(measured, measured.json()["seconds"], str(home / "models" / name))

    def peer(self, name: str, script: str, *arguments: object, timed: bool = True) -> Result:
        """A peer that only gives scores is never run twice."""
        name = f"{name}-{self.corpus.name}-{self.corpus.stat().st_size}-{self.threads}"
        vectors = peer_folder(name) / "vectors.txt"
        command = [sys.executable, PEERS / script, self.corpus, vectors, *arguments]
        measured = measure_peer(name, command, reuse=self.reuse or not timed)
        return Result(measured, measured.json(), str(vectors))

    def gensim(self, name: str, script: str, *, timed: bool = True, **settings: object) -> Result:
        shared = {"vector_size" if key == "dim" else key: value for key, value in WORD2VEC.items()}
        chosen = json.dumps(shared | {"workers": self.threads} | settings)
        return self.peer(f"gensim-{name}", script, chosen, timed=timed)


def race_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="plain text, tokenised, a paragraph a line")
    parser.add_argument("--threads", type=int, default=permitted_cpus())
    parser.add_argument("--reuse", action="store_true", help="take the peers' last measurements")
    return parser


@contextmanager
def racing(arguments: argparse.Namespace) -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as home:
        os.environ["WVTUI_HOME"] = home
        yield Race(arguments.corpus.resolve(), arguments.threads, arguments.reuse)


def _flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")
