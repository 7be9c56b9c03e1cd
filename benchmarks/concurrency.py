"""What many programs, threads and ranks cost in quality, shown on a small machine without a GPU.

    python -m benchmarks.concurrency wiki17.txt [--small-corpus en-novels.txt.gz] [--only ranks]

A GPU is simulated in lockstep, with as many programs as any card is given. So are many CPU threads,
which take turns. Ranks are real, over gloo.
"""

import argparse
import json
import os
import subprocess
import tempfile
from dataclasses import replace
from functools import cache
from statistics import mean
from unittest.mock import patch

import torch

from benchmarks.concurrency_lockstep import CompiledLauncher
from benchmarks.concurrency_threads import taking_turns
from benchmarks.reporting import WVTUI, Report
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.evaluation.benchmarks import evaluate
from wvtui.engine.library.opening import open_model
from wvtui.engine.training import backends
from wvtui.engine.training.gpu.self_test import module_for
from wvtui.engine.training.gpu.sizes import MOST_PAIR_PROGRAMS, MOST_PROGRAMS
from wvtui.engine.training.settings import Settings
from wvtui.engine.vectors.model import Model, row_norms

WIKI = Settings(tokenizer="whitespace", sample=1e-4, epochs=5, device="cpu")
PARTS = ("programs", "ranks", "threads", "cbow", "unthinned", "samples")
PARTS += ("fasttext", "fasttext-short", "fasttext-long", "glove")
SUBWORDS = Settings(algorithm="fasttext", device="cpu")
GLOVE = Settings(algorithm="glove", dim=50, epochs=15, tokenizer="whitespace", device="cpu")

MANY_THREADS = 96

_ROUNDS = 50
"""A GPU is so fast that its rounds are as long as they may be."""


def scores_of(model: Model, corpus: str) -> dict[str, float]:
    if corpus.startswith("sample-"):
        return {"known answers": evaluate(model, corpus).score}
    named = {"WS-353": "ws353", "analogies": "google-analogies"}
    return {name: evaluate(model, key, vocab_limit=30_000).score for name, key in named.items()}


def _simulated(problem, settings):
    return module_for(settings).create_backend(problem, CompiledLauncher.on("cpu", fused=False))


@cache
def train(corpus: str, settings: Settings, way: str) -> dict[str, float]:
    """`way` is cpu, programs, threads, or a --device of several ranks."""
    if way == "threads":
        stream = prepare_stream([corpus], settings)
        with taking_turns(stream, settings.resolved(stream.tokens)):
            model = train_here(corpus, replace(settings, threads=MANY_THREADS), simulate=False)
    elif way in ("cpu", "programs"):
        model = train_here(corpus, settings, simulate=way == "programs")
    else:
        name, values = f"ranks-{os.urandom(4).hex()}", replace(settings, device=way).used_values()
        given = {name: value for name, value in values.items() if value != getattr(Settings, name)}
        options = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
        subprocess.run([*WVTUI, "train", corpus, "--name", name, *options], check=True, stdout=2)
        model = open_model(name)
    scores = scores_of(model, corpus)
    print(
        corpus, settings.algorithm, f"sample {settings.sample}", way, json.dumps(scores), flush=True
    )
    return scores


def train_here(corpus: str, settings: Settings, *, simulate: bool) -> Model:
    stream = prepare_stream([corpus], settings)
    settings = settings.resolved(stream.tokens)
    create_backend = _simulated if simulate else backends.create_backend
    with patch.object(backends, "create_backend", create_backend):
        trainer = settings.method.module.create_trainer(stream, settings, None, lambda *_: None)
    size = max(trainer.steps // _ROUNDS, 1)
    for first in range(0, trainer.steps, size):
        trainer.advance(first, min(first + size, trainer.steps))
    vectors = trainer.tables()["vectors"]
    return Model(corpus, stream.words.head(len(vectors)), vectors, row_norms(vectors), None)


def compare(report: Report, what: str, corpus: str, settings: Settings, way: str, seeds: int):
    runs = [replace(settings, seed=seed) for seed in range(1, seeds + 1)]
    ours, plain = ([train(corpus, run, how) for run in runs] for how in (way, "cpu"))
    for name in plain[0]:
        means = (mean(scores[name] for scores in side) for side in (ours, plain))
        report.quality(f"{what}: {name}", *means, within=0.02)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", help="wiki17, or another lower-case English corpus")
    parser.add_argument("--small-corpus", help="a million words of English, for fastText")
    parser.add_argument("--max-tokens", type=int, help="take only so much of the first corpus")
    parser.add_argument("--threads", type=int, help="of the CPU trainer")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", type=lambda text: text.split(","), default=PARTS)
    given, report, programs = parser.parse_args(), Report(), f"{MOST_PROGRAMS} programs"
    cases = [
        ("programs", f"skip-gram, {programs}", given.corpus, WIKI, "programs"),
        ("ranks", "skip-gram, 2 ranks", given.corpus, WIKI, "cpu:0,1"),
        ("ranks", "skip-gram, 4 ranks", given.corpus, WIKI, "cpu:0,1,2,3"),
        ("cbow", f"CBOW, {programs}", given.corpus, replace(WIKI, algorithm="cbow"), "programs"),
        ("unthinned", f"--sample 0, {programs}", given.corpus, replace(WIKI, sample=0), "programs"),
        (
            "fasttext",
            f"fastText, {programs}",
            given.corpus,
            replace(WIKI, algorithm="fasttext"),
            "programs",
        ),
        ("glove", f"GloVe, {MOST_PAIR_PROGRAMS} programs", given.corpus, GLOVE, "programs"),
    ]
    for length, epochs in (("short", 3), ("long", 24)) if given.small_corpus else ():
        what, settings = (
            f"fastText, small corpus, {epochs} epochs",
            replace(SUBWORDS, epochs=epochs),
        )
        cases.append((f"fasttext-{length}", what, given.small_corpus, settings, "programs"))
    for change in ({}, {"algorithm": "cbow"}, {"objective": "hierarchical"}):
        what = f"{next(iter(change.values()), 'skip-gram')}, {MANY_THREADS} threads"
        cases.append(("threads", what, given.corpus, replace(WIKI, **change), "threads"))
    for sample in ("sample-en", "sample-de"):
        for change in ({}, {"algorithm": "cbow"}, {"sample": 0}):
            what = " ".join([sample, *(f"--{name} {value}" for name, value in change.items())])
            cases.append(("samples", what, sample, Settings(device="cpu", **change), "programs"))
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as home:
        os.environ["WVTUI_HOME"] = home
        for part, what, corpus, settings, way in cases:
            if part in given.only:
                most = given.max_tokens if corpus == given.corpus else None
                settings = replace(settings, max_tokens=most, threads=given.threads)
                compare(report, what, corpus, settings, way, given.seeds)
    report.finish()


if __name__ == "__main__":
    main()
