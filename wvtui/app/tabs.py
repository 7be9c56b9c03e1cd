"""The table of tabs. It names their panes without importing them."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wvtui.app.panes.pane import Pane

TABS = {
    "corpus": "corpus.pane:CorpusPane",
    "train": "train.pane:TrainPane",
    "search": "search.pane:SearchPane",
    "analogy": "analogy:AnalogyPane",
    "evaluate": "evaluate.pane:EvaluatePane",
    "compare": "compare.pane:ComparePane",
}
TAB_KEYS = {str(number): tab for number, tab in enumerate(TABS, 1)}


def pane_class(tab: str) -> "type[Pane]":
    module, _, name = TABS[tab].partition(":")
    found: type[Pane] = getattr(importlib.import_module(f"wvtui.app.panes.{module}"), name)
    return found
