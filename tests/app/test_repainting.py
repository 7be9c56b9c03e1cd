"""Leaving out what the terminal shows already never changes the picture."""

import pyte
from hypothesis import given
from hypothesis import strategies as st

from wvtui.app.terminal import FrameDiff

texts = st.sampled_from(["a", "abc", "xyzzy", "\x1b[31mabc\x1b[0m", "  "])
pieces = st.builds("\x1b[{};{}H{}\n".format, st.integers(1, 2), st.integers(1, 5), texts)


@given(st.lists(st.lists(pieces, max_size=6).map("".join), min_size=4))
def test_the_screen_is_the_same(frames):
    whole, thrifty, painted = pyte.Screen(12, 4), pyte.Screen(12, 4), FrameDiff()
    for frame in frames + frames[::-1]:
        pyte.Stream(whole).feed(frame)
        pyte.Stream(thrifty).feed(painted.changes_in(frame))
        assert thrifty.buffer == whole.buffer


def test_only_the_changed_piece_is_sent_again():
    painted = FrameDiff()
    painted.changes_in("\x1b[1;1Hloss\x1b[1;5H2.1")
    assert painted.changes_in("\x1b[1;1Hloss\x1b[1;5H2.0") == "\x1b[1;5H2.0"


def test_a_whole_screen_is_always_sent_and_the_cursor_keeps_its_place():
    painted, frame = FrameDiff(), "\x1b[1;1Htop\x1b[2;1Hend\x1b[2;2H"
    assert painted.changes_in(frame) == painted.changes_in(frame) == frame
    assert painted.changes_in("\x1b[2;1Hend\x1b[1;3H") == "\x1b[1;3H"
