"""What an n-gram model is made with."""

from dataclasses import dataclass

from wvtui.engine.workspace.options import Options, option

MAX_ORDER = 5


@dataclass(frozen=True)
class NgramOptions(Options):
    order: int = option(
        int,
        3,
        "Words in an n-gram: at 3, a word depends on the two before it.",
        minimum=1,
        maximum=MAX_ORDER,
    )
    smoothing: str = option(
        str,
        "kneser-ney",
        "kneser-ney: every text has a probability. mle: plain counts, so what is unseen has none.",
        choices=("kneser-ney", "mle"),
    )
    min_count: int = option(
        int, 1, "Words that occur less often count as one unknown word.", minimum=1, maximum=10**15
    )
    discount: float | None = option(
        float,
        None,
        "What Kneser-Ney takes from every count. Default: estimated for each order.",
        minimum=0.001,
        maximum=1,
    )
