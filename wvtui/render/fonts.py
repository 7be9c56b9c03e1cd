"""The installed fonts that a figure's words need."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import regex

BASE_FONT = "DejaVu Sans"
"""It comes with matplotlib, and has Latin, Greek, Cyrillic, Hebrew and Arabic."""


@dataclass(frozen=True)
class Fonts:
    families: list[str]
    """In the order in which a character is looked for."""
    unembeddable: set[str] = field(default_factory=set)
    """Characters from PostScript outlines, which matplotlib would declare as TrueType in a PDF."""
    notices: list[str] = field(default_factory=list)


def choose_fonts(words: Sequence[str]) -> Fonts:
    from matplotlib import font_manager, ft2font

    text = "".join(words)
    base = font_manager.get_font(font_manager.findfont(BASE_FONT)).get_charmap()
    lacking = {c for c in set(text) if ord(c) not in base and _needs_glyph(c)}
    fonts, manager = Fonts([BASE_FONT]), font_manager.fontManager
    # matplotlib's own list is cached, and so lacks a font that was installed after a notice.
    for path in sorted(font_manager.findSystemFonts() if lacking else (), key=_preference):
        try:
            font = ft2font.FT2Font(path)
            found = {c for c in lacking if font.get_char_index(ord(c))}
            if not found or not font.scalable or ft2font.FaceFlags.COLOR in font.face_flags:
                continue
            if all(entry.fname != path for entry in manager.ttflist):
                manager.addfont(path)
        except (OSError, RuntimeError):  # a damaged file, or a font of bitmaps
            continue
        fonts.families.append(_regional(font.family_name, text, manager.get_font_names()))
        profile = font.get_sfnt_table("maxp")  # TrueType outlines have version 1 of this table
        if profile is None or profile["version"][0] < 1:
            fonts.unembeddable.update(found)
        if not (lacking := lacking - found):
            break
    if affected := list(dict.fromkeys(word for word in words if lacking.intersection(word))):
        fonts.notices.append(
            f"No installed font has the characters of {len(affected):,} word(s), such as "
            f"'{affected[0]}', so boxes may stand in their place. Install one, such as Noto Sans "
            "for that script, and save again."
        )
    return fonts


def outline_unembeddable(page: Any, fonts: Fonts) -> None:
    """Have such words drawn as shapes, which every PDF viewer shows."""
    from matplotlib.patheffects import Normal
    from matplotlib.text import Text

    for text in page.findobj(Text):
        # matplotlib gives a joiner or a direction mark the width of a blank in a PDF.
        if any(c in fonts.unembeddable or not _needs_glyph(c) for c in text.get_text()):
            text.set_path_effects([Normal()])


def _needs_glyph(character: str) -> bool:
    is_selector = unicodedata.name(character, "").startswith("VARIATION SELECTOR")
    return not is_selector and unicodedata.category(character) != "Cf"


def _preference(path: str) -> tuple[bool, bool, str, str]:
    name = Path(path).stem.lower()
    is_styled = any(style in name for style in ("bold", "italic", "oblique", "light", "thin"))
    return is_styled, "sans" not in name, name, path


def _regional(family: str, text: str, installed: Sequence[str]) -> str:
    """Noto's collection begins with the Japanese forms. Text without kana gets the Chinese ones."""
    chinese = regex.sub(r" JP$", " SC", family)
    is_japanese = regex.search(r"[\p{Hiragana}\p{Katakana}]", text)
    return chinese if chinese in installed and not is_japanese else family
