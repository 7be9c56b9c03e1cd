"""How text becomes tokens."""

from dataclasses import dataclass

from wvtui.engine.workspace.errors import UsageError
from wvtui.engine.workspace.options import Options, option


@dataclass(frozen=True)
class TextOptions(Options):
    tokenizer: str = option(
        str,
        "words",
        "words: lower-case Unicode words without the punctuation around them. "
        "whitespace: tokens exactly as written.",
        choices=("words", "whitespace"),
    )
    unit: str = option(
        str,
        "line",
        "What a window never crosses. Use paragraph for hard-wrapped text.",
        choices=("line", "paragraph", "file"),
    )
    keep_case: bool = option(bool, False, "Keep capital letters, so that Bill is not bill.")
    phrases: bool = option(
        bool, False, "Join words that belong together into one token, such as new_york."
    )
    phrase_threshold: float = option(
        float,
        0.5,
        "With --phrases: the score (normalised PMI) that one needs. Higher finds fewer.",
        minimum=0.05,
        maximum=1,
    )
    encoding: str | None = option(
        str, None, "The text's encoding. UTF-8, UTF-16 and Windows-1252 are recognised without it."
    )
    text_field: str | None = option(
        str, None, "The CSV column or JSON Lines field that holds the text."
    )
    max_tokens: int | None = option(
        int, None, "Read only this many tokens, for a quick trial.", minimum=1, maximum=10**15
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise UsageError(
                f"--encoding does not know '{self.encoding}'. Try a name such as latin-1 or cp1251."
            ) from error
