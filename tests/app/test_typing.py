"""What is typed or pasted stays text, and none of it is lost."""

from functools import partial
from pathlib import Path

import pytest

from tests.app.driving import workbench
from wvtui.app.panes.studies import _listed
from wvtui.app.widgets.boxes import Control
from wvtui.engine.common.limits import MAX_QUERY_CHARACTERS


def is_in_form(user, name):
    focused = user.app.screen.focused
    return isinstance(focused, Control) and focused.form.parent.name == name


async def test_no_arrow_or_tab_leads_out_of_a_studys_form():
    async with workbench("wiki-mini", tab="studies") as user:
        for name in _listed():
            await user.app.go("studies", "ask", name)
            await user.waits_for(partial(is_in_form, user, name), seconds=20)
            first = user.app.screen.focused
            controls = {one for one in first.form.query("Box, Choice") if one.focusable}
            for key in ("down", "shift+tab") if len(name) % 2 else ("tab", "up"):
                seen = set()
                for _ in controls:
                    await user.press(key)
                    seen.add(user.app.screen.focused)
                assert seen == controls, (name, key)


@pytest.mark.parametrize(
    "pasted", ["\nking\nqueen\n", "king\r\n\r\nqueen", "king\tqueen", "king,\nqueen,\n"]
)
async def test_a_pasted_column_of_words_is_a_list(pasted):
    async with workbench("wiki-mini") as user:
        await user.type(pasted)
        assert user.app.screen.focused.text == "king, queen"


async def test_a_pasted_path_loses_its_line_ends():
    async with workbench("wiki-mini", tab="corpus") as user:
        await user.type("\nsample-en\n")
        assert user.app.screen.focused.text == "sample-en"


async def test_a_path_may_begin_with_a_slash():
    async with workbench("wiki-mini", tab="corpus") as user:
        await user.press("slash", *"usr")
        assert user.app.screen.focused.text == "/usr"


async def test_a_paste_that_is_not_taken_says_so():
    async with workbench("wiki-mini") as user:
        await user.type("king")
        await user.type("x" * MAX_QUERY_CHARACTERS)
        await user.sees("A box holds up to 10,000 characters", "queen")
        assert user.app.screen.focused.text == "king"
        await user.press("escape")
        await user.type("dy")
        await user.sees("Nothing was pasted")


async def test_a_file_that_only_contains_the_typed_name_is_not_opened_at_once():
    Path("private-test.txt").write_text("one two\n")
    async with workbench("wiki-mini", tab="corpus") as user:
        await user.enters("test.txt")
        await user.sees(r"path +private-test\.txt")
        assert user.app.corpus is None
        await user.press("enter")
        await user.sees("2 tokens")
