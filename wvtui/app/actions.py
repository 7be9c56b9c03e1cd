"""Every action of the workbench, as the palette lists it."""

from collections.abc import Iterator
from functools import partial

from textual.actions import parse
from textual.binding import Binding
from textual.dom import DOMNode

from wvtui.app import keys
from wvtui.app.base import BaseApp
from wvtui.app.dialogs import model_actions
from wvtui.app.dialogs.palette import Action
from wvtui.app.panes import TAB_KEYS
from wvtui.app.panes.pane import keys_of, pane_class
from wvtui.engine.storage.home import BUNDLED_MODEL

SYNONYMS = {
    "corpus": "texts data statistics frequency zipf vocabulary",
    "corpus.open": "load read import csv xlsx excel spreadsheet table parquet jsonl data texts",
    "corpus.fields": "subset metadata where",
    "corpus.settings": "tokenizer tokenise lowercase lemmatize stopwords encoding preprocess",
    "corpus.phrases": "bigrams collocations multiword",
    "train": "runs loss curve progress watch monitor gpu",
    "train.new": "train start fit word2vec skipgram cbow fasttext doc2vec svd groups sweep "
    "bootstrap replicates confidence intervals uncertainty error bars hyperparameters",
    "train.stop": "kill abort",
    "search": "nearest neighbours most similar lookup query",
    "search.why": "concordance kwic",
    "analogy": "king queen arithmetic",
    "evaluate": "benchmark accuracy quality wordsim simlex",
    "compare": "semantic shift change drift diachronic time align procrustes",
    "compare.encoder": "contextual transformer",
    "studies": "questions analysis history",
    "studies.axis": "dimension projection semaxis cultural gender stereotype",
    "studies.weat": "bias association fairness stereotype",
    "studies.expand": "dictionary lexicon keywords seeds",
    "studies.score": "sentiment dictionary",
    "studies.probe": "classifier classification labels",
    "studies.map": "pca tsne umap scatter plot visualise 2d",
    "studies.why": "concordance kwic",
    "studies.senses": "polysemy cluster",
    "studies.regress": "embedding regression context covariates party",
    "studies.induce": "oov unknown alc",
    "studies.similarity": "distance",
    "save": "export plot chart graph image picture results pdf png svg csv latex markdown",
    "command": "shell cli script reproduce",
    "notes": "warnings",
    "floor": "min count",
    "change_theme": "dark light",
    "models": "switch choose load",
    "help": "shortcuts keyboard",
    "welcome": "tutorial tour begin example demo",
    "quit": "exit close",
}
"""By a tab, an action, or both. A title and a help are searched too, and need no entry."""


def all_actions(app: BaseApp) -> list[Action]:
    """Of equal matches the first wins, so the tab in view and the studies precede other tabs."""
    tabs = [
        Action(
            tab.title(),
            f"Go to the {tab.title()} tab",
            SYNONYMS.get(tab, ""),
            partial(app.go, tab),
            key,
        )
        for key, tab in TAB_KEYS.items()
    ]
    name = app.models.reference or BUNDLED_MODEL
    of_model = [
        Action(f"Model: {one.title.lower()}", one.help, one.synonyms, one.run)
        for one in model_actions.offered(app, name)
    ]
    general = [
        *(_general(app, key, app.pane) for key in keys.OF_EVERY_PANE),
        *(_general(app, key, app) for key in keys.EVERYWHERE if key.action != "palette"),
        Action(
            "Getting started",
            "Show three things to try",
            SYNONYMS["welcome"],
            partial(app.run_action, "welcome"),
        ),
    ]
    leading = (app.pane and app.pane.id, "studies")
    shown = sorted(TAB_KEYS.values(), key=lambda tab: [tab != one for one in leading])
    return [*tabs, *of_model, *general, *(one for tab in shown for one in _of_tab(app, tab))]


def _general(app: BaseApp, key: Binding, owner: DOMNode | None) -> Action:
    run = partial(app.run_action, key.action, owner)
    title, synonyms = key.description.capitalize(), SYNONYMS.get(key.action, "")
    return Action(title, key.tooltip, synonyms, run, keys.spelled(key).split(",")[0])


def _of_tab(app: BaseApp, tab: str) -> Iterator[Action]:
    for title, help, action in pane_class(tab).palette_entries():
        synonyms = f"{action[-1]} {SYNONYMS.get(f'{tab}.{action[-1]}', '')}"
        yield Action(f"{tab.title()}: {title}", help, synonyms, partial(app.go, tab, *action))
    for key in keys_of(tab):
        title, synonyms = (
            f"{tab.title()}: {key.description}",
            SYNONYMS.get(f"{tab}.{key.action}", ""),
        )
        _, name, arguments = parse(key.action)
        run = partial(app.go, tab, name, *arguments)
        yield Action(title, key.tooltip, synonyms, run, keys.spelled(key).split(",")[0])
