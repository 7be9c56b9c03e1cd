"""The table of tabs. It names their panes, so that each is imported when it is first shown."""

TABS = {
    "corpus": "corpus:CorpusPane",
    "train": "train:TrainPane",
    "search": "search:SearchPane",
    "analogy": "analogy:AnalogyPane",
    "evaluate": "evaluate:EvaluatePane",
    "compare": "compare:ComparePane",
    "studies": "studies:StudiesPane",
}
TAB_KEYS = {str(number): tab for number, tab in enumerate(TABS, 1)}
