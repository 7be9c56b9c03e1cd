"""Train wiki-mini anew: `python recipe.py CORPUS`. README.md describes the corpus."""

import shutil
import sys
from pathlib import Path

import numpy as np

from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.storage.about import About, CorpusInfo
from wvtui.engine.training.fitting import Fitting
from wvtui.engine.training.planning import plan
from wvtui.engine.training.presets import with_preset
from wvtui.engine.training.settings import Settings
from wvtui.engine.vectors.store import describe, new_snapshot, write_vectors

RECIPE = {"preset": "best", "dim": 100, "min_count": 24, "epochs": 15}
SETTINGS = Settings.from_values(with_preset(RECIPE | {"threads": 1, "device": "cpu"}))
CREDIT = "Trained on English Wikipedia, by Wikipedia contributors, CC BY-SA."


def main(corpus: str) -> None:
    stream = prepare_stream([corpus], SETTINGS)
    chosen = plan(stream, SETTINGS)
    fitting = Fitting(stream, chosen)
    while fitting.progress < 1:
        fitting.advance()
    model, folder = fitting.model("wiki-mini"), Path(__file__).parent
    text = {key: stream.about[key] for key in ("content", "tokens", "tokenizer_version")}
    used = chosen.settings.used_values()
    settings = {name: value for name, value in used.items() if value is not None}
    about = About(CorpusInfo(**text), settings=settings, credit=CREDIT)
    shutil.rmtree(folder / "snapshots", ignore_errors=True)
    with new_snapshot(folder) as snapshot:
        write_vectors(snapshot, [model.vectors], model.dim, np.float16)
        describe(snapshot, model.words, model.counts, about)


if __name__ == "__main__":
    main(sys.argv[1])
