import pytest
from hypothesis import given
from hypothesis import strategies as st

from wvtui.engine.common.display import amount, duration, size, visible


@pytest.mark.parametrize(
    ("word", "shown"),
    [
        ("\x1b[31m", "\\x1b[31m"),
        ("a\u202eb", "a\\u202eb"),
        ("caf\udcc3", "caf\\xc3"),
        ("[/b]", "[/b]"),
        ("می\u200cروم", "می\u200cروم"),
    ],
)
def test_words_are_shown_literally_or_as_escapes(word, shown):
    assert visible(word) == shown


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_no_text_can_command_the_terminal(text):
    assert not any(
        ord(character) < 32 or 127 <= ord(character) < 160 for character in visible(text)
    )


def test_figures_round_up_into_the_next_unit():
    assert (size(999_600), amount(3_400_000), amount(999)) == ("1.0 MB", "3.4M", "999")
    assert (duration(59.6), duration(183_845)) == ("1:00", "2 d 3:04:05")
