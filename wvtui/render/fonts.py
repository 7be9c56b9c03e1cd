"""The installed fonts that a figure's words need."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

BASE_FONT = "DejaVu Sans"
"""It comes with matplotlib, and has Latin, Greek, Cyrillic, Hebrew and Arabic."""


def choose_fonts(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The families in which to look for each character, in order, and notices."""
    from matplotlib import font_manager, ft2font

    base = font_manager.get_font(font_manager.findfont(BASE_FONT)).get_charmap()
    lacking = {c for c in set("".join(words)) if ord(c) not in base and _needs_glyph(c)}
    families = [BASE_FONT]
    # matplotlib's own list is cached, and so lacks a font that was installed after a notice.
    for path in sorted(font_manager.findSystemFonts() if lacking else (), key=_preference):
        try:
            font = ft2font.FT2Font(path)
            found = {c for c in lacking if font.get_char_index(ord(c))}
            if not found or not font.scalable or ft2font.FaceFlags.COLOR in font.face_flags:
                continue
            font_manager.fontManager.addfont(path)
        except (OSError, RuntimeError):  # a damaged file, or a font of bitmaps
            continue
        families.append(font.family_name)
        if not (lacking := lacking - found):
            break
    if not lacking:
        return families, []
    affected = list(dict.fromkeys(word for word in words if lacking.intersection(word)))
    return families, [
        f"No installed font has the characters of {len(affected):,} word(s), such as "
        f"'{affected[0]}', so boxes stand in their place. Install one, such as Noto Sans for that "
        "script, and save again."
    ]


def _needs_glyph(character: str) -> bool:
    is_selector = unicodedata.name(character, "").startswith("VARIATION SELECTOR")
    return not is_selector and unicodedata.category(character) != "Cf"


def _preference(path: str) -> tuple[bool, bool, str]:
    name = Path(path).stem.lower()
    is_styled = any(style in name for style in ("bold", "italic", "oblique", "light", "thin"))
    return is_styled, "sans" not in name, name
