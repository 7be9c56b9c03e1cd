"""The keys. The footer, the help and the command palette all follow from these bindings."""

from textual.binding import Binding

from wvtui.app.tabs import pane_class


def key(keys: str, action: str, name: str, help: str, *, show: bool = True) -> Binding:
    """`name` goes into the footer if `show` is set, which 80 columns must have room for."""
    return Binding(keys, action, name, tooltip=help, show=show)


EVERYWHERE = [
    key("m,ctrl+o", "models", "model", "Open another model, a vector file or a download"),
    key("question_mark", "help", "help", "List the keys"),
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
OF_EVERY_PANE = [
    key(
        "y", "copy", "copy table", "Copy the table to your own clipboard, over SSH too", show=False
    ),
    key("e", "save", "save table", "Save the table as CSV or TSV", show=False),
]


def of_tab(tab: str) -> list[Binding]:
    pane = pane_class(tab)
    return [
        binding for binding in (*pane.BINDINGS, *pane.VIEW_KEYS) if isinstance(binding, Binding)
    ]


def spelled(binding: Binding) -> str:
    """`m, ctrl+o`, as people write keys."""
    names = {"question_mark": "?", "slash": "/", "escape": "esc"}
    return ", ".join(names.get(name, name) for name in binding.key.split(","))
