"""The keys. The footer, the help and the command palette all follow from these bindings."""

from textual.binding import Binding


def key(keys: str, action: str, name: str, help: str, *, show: bool = True) -> Binding:
    """`name` goes into the footer if `show` is set, which 80 columns must have room for."""
    return Binding(keys, action, name, tooltip=help, show=show)


EVERYWHERE = [
    key("m,ctrl+o", "models", "models", "List the models, to open, export or import one"),
    key("question_mark", "help", "help", "List the keys"),
    key(
        "F",
        "floor",
        "frequency floor",
        "Let rare words be answers too, or leave them out",
        show=False,
    ),
    Binding(
        "ctrl+p",
        "palette",
        "find an action",
        tooltip="Find any action by a word",
        show=False,
        priority=True,
    ),
    key("T", "change_theme", "theme", "Choose the colours", show=False),
    Binding(
        "ctrl+x",
        "cancel",
        "cancel",
        tooltip="Cancel the work that the bottom line shows",
        show=False,
        priority=True,
    ),
    key("q,ctrl+c", "quit", "quit", "Leave the workbench; runs go on"),
]
OF_A_WORD_LIST = [
    key("a", "accept", "accept", "In a word list: accept the word under the cursor"),
    key("x", "reject", "reject", "In a word list: reject the word under the cursor"),
    key("u", "undo", "undo", "In a word list: take the last decision back"),
    key("d", "score", "score", "Score documents with the word list"),
    key("w", "save_list", "file", "Keep the word list in a file of your choice", show=False),
    key("n", "close_list", "new", "Begin a new word list, or open a saved one", show=False),
]
OF_EVERY_PANE = [
    key(
        "y", "copy", "copy table", "Copy the table to your own clipboard, over SSH too", show=False
    ),
    key("e", "save", "save table or figure", "Save the table or the figure in view", show=False),
    key("N", "notes", "notes", "Show all notes on the result", show=False),
    key("exclamation_mark", "command", "show command", "Show the result's command", show=False),
]
SAVE_IN_FOOTER = Binding("e", "save", "save")
"""For a pane whose panels do not name that key themselves."""


def spelled(binding: Binding) -> str:
    """`m, ctrl+o`, as people write keys."""
    names = {"question_mark": "?", "exclamation_mark": "!", "slash": "/", "escape": "esc"}
    return ", ".join(names.get(name, name) for name in binding.key.split(","))
