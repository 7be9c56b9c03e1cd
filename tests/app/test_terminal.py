"""The real program in a pty, and what it leaves out of a frame."""

import gzip
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import pexpect
import psutil
import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from tests.support import store_model, wait_until, wvtui, wvtui_json
from wvtui.app.terminal import FrameDiff
from wvtui.engine.runs.run import find_run


class Terminal:
    def __init__(self, *arguments, **options):
        environment = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
        command = ["-m", "wvtui", *arguments]
        self.child = pexpect.spawn(sys.executable, command, env=environment, **options)
        self._screen = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self._screen)

    def shows(self, text):
        def is_there():
            with suppress(pexpect.TIMEOUT):
                self._stream.feed(self.child.read_nonblocking(1 << 16, 0.05))
            return text in "\n".join(self._screen.display)

        wait_until(is_there)

    def row_of(self, text):
        """The lowest, since a panel's title may have the text too."""
        return next(line for line in self._screen.display[:-5][::-1] if text in line)

    def answers(self, keys, text):
        self.child.send(keys)
        self.shows(text)


@pytest.fixture
def start():
    terminals = []
    yield (
        lambda *arguments, **options: (
            terminals.append(Terminal(*arguments, **options)) or terminals[-1]
        )
    )
    for terminal in terminals:
        terminal.child.close(force=True)


def test_train_lose_the_terminal_come_back_and_search(start):
    first = start("open", "--corpus", "sample-en")
    first.shows("Zipf")
    first.answers("t", "of memory")
    first.answers("\r", "Watching")
    wait_until(lambda: wvtui_json("list"))
    wvtui("pause", "sample-en-skipgram")
    first.child.kill(signal.SIGHUP)
    first.child.close(force=True)

    second = start()
    second.shows("paused at")
    second.answers("r", "opens the model")
    second.answers("\r", "sample-en-skipgram ·")
    second.answers("paris - france + japan", "tokyo")
    second.child.send("\x11")
    second.child.expect(pexpect.EOF)
    assert second.child.wait() == 0


def test_a_byte_that_is_not_utf8_and_a_copy_over_the_link(start):
    terminal = start()
    terminal.shows("Type a word")
    terminal.answers(b"\xffking", "queen")
    terminal.answers("\r", "back")
    terminal.child.send("y")
    terminal.child.expect_exact("\x1b]52;c;")


def test_the_app_ends_when_its_terminal_vanishes_without_a_signal(start):
    terminal = start(ignore_sighup=True)
    terminal.shows("Type a word")
    terminal.child.ptyproc.fileobj.close()
    wait_until(lambda: not terminal.child.isalive(), seconds=20)


def test_awkward_words_stay_text_keep_the_columns_and_can_be_saved(start):
    words = ["[/b]", "[/", ":smile:", "a\x1b[2J", "b\u202ec", "日本語", "हिन्दी", "🙂"]
    store_model({"query": [1, 0]} | {word: [1, n + 1] for n, word in enumerate(words)})
    terminal = start("open", "tiny")
    terminal.shows("Type a word")
    terminal.answers("query", "🙂")
    shown = ["[/b]", ":smile:", "a\\x1b[2J", "b\\u202ec", "日本語", "ह", "🙂"]
    rows = [terminal.row_of(f"│{word}") for word in shown]
    # Terminals disagree on the width of Devanagari.
    assert len({cell_len(row[: row.index(" 0.")]) for row in rows if "ह" not in row}) == 1

    terminal.answers("\r", "back")
    terminal.answers("e", "search.csv")
    terminal.answers("\r", "Saved search.csv")
    assert "日本語" in Path("search.csv").read_text()


def test_keys_that_arrive_together_reach_their_own_boxes(start):
    terminal = start()
    terminal.shows("Type a word")
    terminal.answers("\x1bOS", "is to")
    terminal.answers("paris\tfrance\ttokyo", "france - paris + tokyo")
    terminal.answers("\x1b[18~", "Where do words lie")
    terminal.answers("\rrich\rpoor\rgolf, boxing\r", "rich (−) ← → (+) poor")


def test_keys_that_follow_a_dialogs_key_reach_the_dialog(start):
    store_model({"cat": [1, 0], "dog": [1, 1]})
    terminal = start("open", "tiny")
    terminal.shows("Type a word")
    terminal.answers("cat", "0.707")
    terminal.answers("\refast.csv\r", "Saved fast.csv")
    terminal.answers("m\trename\rpets\r", "tiny is now called pets")
    assert [path.name for path in Path().iterdir()] == ["fast.csv"]


def test_a_form_that_is_filled_in_one_burst_trains_what_was_typed(start):
    rows = (f"{'ab'[n % 2]},{'old words ' * 9}\n" for n in range(20))
    Path("talks.csv").write_text("party,speech\n" + "".join(rows))
    terminal = start()
    terminal.shows("Type a word")
    terminal.child.send("\x1bOQntalks.csv\tmine\t\tparty=a" + "\t" * 7 + "2\t \t\t\t\t8\r")
    terminal.shows("opens the model")
    asked = find_run("mine").recipe().asked
    assert (asked.text_field, asked.where, asked.min_count, asked.dim) == (
        "speech",
        "party=a",
        2,
        8,
    )


def test_escape_and_a_letter_stay_two_keys_while_the_app_is_busy(start, tmp_path, monkeypatch):
    """The form takes until the file `go` exists to open, and the keys are typed meanwhile."""
    (tmp_path / "sitecustomize.py").write_text(
        "import pathlib, time\n"
        "from wvtui.app.panes.train import TrainPane\n"
        "opens = TrainPane.action_new\n"
        "def slowly(pane):\n"
        "    pathlib.Path('busy').touch()\n"
        "    while not pathlib.Path('go').exists(): time.sleep(0.02)\n"
        "    opens(pane)\n"
        "TrainPane.action_new = slowly\n"
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    terminal = start()
    terminal.shows("Type a word")
    terminal.answers("\x1bOQ", "No runs yet")
    terminal.child.send("n")
    wait_until(Path("busy").exists)
    terminal.child.send("\x1b")
    time.sleep(2)  # the pause is what tells them from Alt+N
    terminal.child.send("nsample-en")
    Path("go").touch()
    terminal.shows(" sample-en-skipgram")


def test_quitting_during_a_long_import_ends_it_and_leaves_nothing(start, workspace):
    with Path("endless.txt.gz").open("wb") as file:  # ten gigabytes of the same row
        file.write(gzip.compress((b"a " + b"0.5 " * 99 + b"1\n") * 25_000) * 1000)
    terminal = start("open", "endless.txt.gz")
    terminal.shows("reading")
    (job,) = psutil.Process(terminal.child.pid).children()
    terminal.child.send("\x11")
    terminal.child.expect(pexpect.EOF, timeout=20)
    wait_until(lambda: not job.is_running() or job.status() == psutil.STATUS_ZOMBIE, seconds=20)
    assert terminal.child.wait() == 0 and not list(workspace.glob("cache/vectors/*"))


def test_without_a_terminal_it_says_so():
    assert "ssh -t" in wvtui(code=1).stderr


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
