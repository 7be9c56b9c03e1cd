"""The command that is shown for a result means the same to a shell."""

import os
import shlex
import subprocess

import pytest

from tests.support import store_model, wvtui
from wvtui.render.command import shell_command


def test_defaults_are_left_out_and_options_follow_the_arguments():
    options = {"word": ["a", "b"], "k": 3, "by": "distance"}
    command = shell_command("compare", ["old", "new"], options, limit=9, vectors=None)
    assert command == "wvtui compare old new --word a --word b -k 3 --limit 9"


def test_a_setting_that_is_turned_off_says_so_and_why_takes_no_limit():
    options = {"a": "grün", "corpus": "my text", "keep_case": False}
    command = shell_command("why", ["m"], options, limit=9)
    assert command == "wvtui why m grün --corpus 'my text' --no-keep-case"


@pytest.mark.parametrize(
    "word", ["it's", "$HOME", "`true`", "a; b", "*", "~", "=a", "!!", "a\nb", "\x1b[2J'", "\udcff"]
)
def test_a_shell_hands_every_word_on_unchanged(word):
    command = shell_command("senses", ["m"], {"word": word})
    assert command.isprintable()
    script = f'wvtui() {{ printf %s "$3"; }}; {command}'
    assert subprocess.check_output(["bash", "-c", script]) == os.fsencode(word)


@pytest.mark.parametrize("word", ["-ing", "--json", "-", "--"])
def test_a_word_with_a_dash_is_no_option(word):
    store_model({word: [1, 0], "near": [1, 0.1], "far": [0, 1]})
    _, *arguments = shlex.split(shell_command("nearest", ["tiny"], {"query": word, "k": 1}))
    assert wvtui(*arguments).stdout.split("\t")[0] == "near"


def test_a_value_with_a_dash_stays_with_its_flag():
    assert shell_command("compare", ["a", "b"], {"word": "-ing"}).endswith(" --word=-ing")
