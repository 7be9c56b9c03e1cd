"""The shell command that gives a study's result."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from wvtui.engine.common.options import Option, Options
from wvtui.engine.studies import study_named


def shell_command(
    name: str, models: Sequence[str], options: Options | Mapping[str, Any], **opening: Any
) -> str:
    """Defaults are left out. `opening` is `limit`, `vectors` or `encoding`, where given."""
    study = study_named(name)
    options = options if isinstance(options, Options) else study.options(**options)
    arguments, flags = list(models), []
    for option in options.declared():
        value = getattr(options, option.name)
        if value is None or value == option.default:
            continue
        opening.pop(option.name, None)
        for one in value if option.many else [value]:
            if option.argument:
                arguments.append(str(one))
            else:
                flags += _flag(option, one)
    for key, value in opening.items():
        if value is not None and study.takes_model_options:
            flags += [f"--{key}", str(value)]
    if name == "nearest" and arguments[-1] == "-":
        arguments[-1] = " -"  # the word, since a bare dash would read queries from standard input
    # Behind `--`, a word such as `-ing` is not taken for an option.
    if any(argument.startswith("-") and argument != "-" for argument in arguments):
        return _joined(["wvtui", name, *flags, "--", *arguments])
    return _joined(["wvtui", name, *arguments, *flags])


def _flag(option: Option, value: Any) -> list[str]:
    if option.kind is bool:
        return [option.flag if value else f"--no-{option.flag[2:]}"]
    return [f"{option.flag}={value}"] if str(value).startswith("-") else [option.flag, str(value)]


def _joined(words: Sequence[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """Control characters are spelled in `$'…'`, so that the command is safe to show and paste."""
    if not word.isprintable():
        raw = word.encode("utf-8", "surrogateescape")
        return (
            "$'"
            + "".join(chr(b) if chr(b).isalnum() and b < 128 else f"\\x{b:02x}" for b in raw)
            + "'"
        )
    if word.startswith("="):  # zsh would look for a program of that name
        return "'='" + _quoted(word[1:]) if word[1:] else "'='"
    return word if word.isalnum() else shlex.quote(word)
