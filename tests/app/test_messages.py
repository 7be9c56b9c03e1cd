"""The app's messages name keys and fields."""

import ast
import re

import pytest

from tests.app.driving import workbench
from tests.support import ROOT
from wvtui.app.messages import reworded


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("Lower --min-count, or use more text.", 'Lower "min-count", or use more text.'),
        ("--cluster speaker allows for it.", "The setting cluster = speaker allows for it."),
        ("Use --device cpu or auto.", "Use device = cpu or auto."),
        ("It is odd. --encoding names another.", "It is odd. The setting encoding names another."),
        ("-k must be at least 1.", "The setting k must be at least 1."),
        ("Stop it first with `wvtui stop m`.", "Stop it first with s in Train."),
        (
            "It stays. `wvtui clean` frees it.",
            "It stays. Clean in the list of models (ctrl+o, then tab) frees it.",
        ),
        ("Join them, as with `--bins every:50`.", "Join them, as with bins = every:50."),
        ("Choose another name, or replace it with --force.", "Choose another name."),
        ("'--force' is not in the model.", "'--force' is not in the model."),
        ("Saved a--b.csv and --c.csv.", "Saved a--b.csv and --c.csv."),
        (
            "Run `pip install --force-reinstall numba`.",
            "Run `pip install --force-reinstall numba`.",
        ),
    ],
)
def test_options_become_fields_and_other_text_stays(given, shown):
    assert reworded(given) == shown


def test_only_the_doctor_and_the_command_lines_own_errors_name_a_command():
    """A new message that names a command needs a phrase in the app's table."""
    named = set()
    for path in (ROOT / "wvtui/engine").rglob("*.py"):
        if "`wvtui " not in (source := path.read_text()):
            continue
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.JoinedStr | ast.Constant):
                parts = node.values if isinstance(node, ast.JoinedStr) else [node]
                text = "".join(str(p.value) if isinstance(p, ast.Constant) else "x" for p in parts)
                named |= set(re.findall(r"`wvtui (\w+)[^`]*`", reworded(text)))
    assert named <= {"doctor", "ngram"}


async def test_a_notice_a_forms_help_and_its_refusal_are_reworded():
    async with workbench("nowhere") as user:
        await user.sees(r"ctrl\+o shows")
        user.app.clear_notifications()
        await user.goes_to(2, "Runs")
        await user.press("n", *["down"] * 6)
        await user.type("many")
        await user.sees("The setting repeats takes")
        assert "--" not in user.screen
