"""The engine's messages speak of commands and options. Here they get the app's keys and fields."""

import re
from functools import partial

_MODELS = "in the list of models (ctrl+o, then tab)"
_ON_IMPORT = "the import command in a shell"
_PHRASES = {
    # Commands that a key or a tab stands for.
    r"`wvtui list`": "ctrl+o",
    r"`wvtui download wordnet`": "pressing enter in the study's form",
    r"`wvtui download[^`]*`": "Download (under ctrl+p)",
    r"`wvtui resume[^`]*`": "r in Train",
    r"`wvtui stop [^`]+`": "s in Train",
    r"`wvtui status [^`]+`": "the Train tab",
    r"`wvtui train --from [^`]+`": f"Fine-tune {_MODELS}",
    r"`wvtui train`": "n in Train",
    r"`wvtui sweep --repeats (\d+)`": r"a new run with repeats = \1",
    r"`wvtui sweep --help`": "this form",
    r"run `wvtui stats`": "use the Corpus tab",
    r"`wvtui stats`": "the Corpus tab",
    r"`wvtui regress`": "embedding regression, in Studies,",
    r"`wvtui weat`": "the Studies tab",
    r"`wvtui context` or `wvtui distill`": "In context, in Compare,",
    r"`wvtui info [^`]+`": f"About {_MODELS}",
    r"`wvtui remove [^`]+`": f"Delete {_MODELS}",
    r"`wvtui clean`": f"Clean {_MODELS}",
    r"`wvtui import[^`]*`": f"Import {_MODELS}",
    r"`wvtui export[^`]*`": f"a file from Export {_MODELS}",
    r"run `wvtui share [^`]+ --text`": "share its text with the share command in a shell",
    r"run `wvtui share[^`]*`": f"choose Share {_MODELS}",
    r"`wvtui share`": "sharing",
    # Options that are no field of any form.
    r"`--bins ([^`]+)`": r"bins = \1",
    r"Use --limit": f"Take fewer with {_ON_IMPORT}",
    r"Use --format \S+(?=\.)": f"Name its format to {_ON_IMPORT}",
    r"(?<=with )--limit|--words FILE": _ON_IMPORT,
    r",? or replace it with --force": "",
    r"--yes": "the key g",
    r"--by p\b": "the key s",
    r"(?<=which )--from": "fine-tuning",
    r"--corpus FILE": 'the field "corpus"',
}
_KEPT = r"`[^`]*`|pip install [^\n]*|with --gpus|(?<!\w)'[^']*'"
"""Other programs' options, and the user's own words, which messages put in quotes."""
_OPTION = re.compile(rf"{_KEPT}|(?<![^\s(])(?:--([a-z][a-z-]*)|-(k))(?![\w/-]|\.\w)")
_WITH_VALUE = re.compile(
    r"--[a-z-]+ \d|--(algorithm|bins|categorical|cluster|device|encoding|format|language|method"
    r"|objective|preset|reader|reference|tokenizer|unit|vary) "
    r"(?!(takes|names|does|divides|and|or)\b)\w"
)
"""An option and the start of its value. After any other, the sentence goes on."""
_SENTENCE_START = re.compile(r"(^|[.?] )$")


def reworded(message: str) -> str:
    """A form's field is labelled as its option is spelled, without the dashes."""
    if "`wvtui " in message or "--" in message:
        for phrase, replacement in _PHRASES.items():
            message = re.sub(phrase, partial(_phrase, replacement), message)
    return _OPTION.sub(_field, message)


def _phrase(replacement: str, found: re.Match[str]) -> str:
    text = found.expand(replacement)
    if not _starts_sentence(found):
        return text
    is_key = re.match(r"([a-z]|ctrl\+o)( in |$)", text)
    return f"The key {text}" if is_key else text[:1].upper() + text[1:]


def _field(found: re.Match[str]) -> str:
    if not (name := found[1] or found[2]):
        return found[0]
    has_value = _WITH_VALUE.match(found.string, found.start())
    name += " =" if has_value else ""
    if _starts_sentence(found):
        return f"The setting {name}"
    return name if has_value else f'"{name}"'  # or `where` and `by` would read as prose


def _starts_sentence(found: re.Match[str]) -> bool:
    return bool(_SENTENCE_START.search(found.string[: found.start()][-2:]))
