"""A corpus line with its word in the middle. The `why` command uses it too."""

from collections.abc import Collection

from rich.cells import cell_len
from rich.text import Text

from wvtui.engine.common.display import visible
from wvtui.engine.corpus.concordance import Line


def centred(line: Line, width: int, marked: Collection[str] = ()) -> Text:
    """As many whole tokens as fit. Those that are `marked` stand out."""
    word = Text(f"[{visible(line.word)}]", "bold cyan")
    room = max((width - word.cell_len) // 2, 0)

    def fitting(tokens: list[str]) -> list[Text]:
        kept, used = [], 0
        for token in tokens:
            if (used := used + 1 + cell_len(visible(token))) > room:
                break
            kept.append(Text(visible(token), "underline yellow" if token in marked else ""))
        return kept

    before = fitting(line.before[::-1])[::-1]
    indent = Text(" " * (room - sum(token.cell_len + 1 for token in before)), end="")
    return indent.append_text(Text(" ").join([*before, word, *fitting(line.after)]))
