"""The palette finds actions by the words that people try, and each of them can be run."""

import pytest

from tests.app.driving import workbench
from wvtui.app.actions import SYNONYMS, all_actions
from wvtui.app.dialogs.palette import found

TRIED = {
    "export": "Model: export",
    "give my model to a colleague": "Model: export",
    "rename": "Model: rename",
    "fine-tune": "Model: fine-tune",
    "finetune": "Model: fine-tune",
    "retrain": "Model: fine-tune",
    "remove": "Model: delete",
    "bias": "Studies: Is it biased?",
    "weat": "Studies: Is it biased?",
    "save figure": "Save table or figure",
    "export plot": "Save table or figure",
    "pdf": "Save table or figure",
    "open csv": "Corpus: open",
    "nearest neighbors": "Search",
    "semantic change": "Compare",
    "confidence intervals": "Train: new",
    "pca": "Studies: Draw a map of words",
    "exit": "Quit",
}


async def test_common_words_find_their_action_first():
    async with workbench("wiki-mini") as user:
        actions = all_actions(user.app)
    assert {query: found(actions, query)[0].title for query in TRIED} == TRIED
    assert found(actions, "") == actions
    assert not found(actions, "xyzzy")
    for action in actions:
        assert action in found(actions, action.title)[:3], action.title
    assert all(any(words in one.synonyms for one in actions) for words in SYNONYMS.values())


@pytest.mark.slow
async def test_every_action_can_be_asked_for_in_an_empty_workspace():
    async with workbench("wiki-mini") as user:
        for title in [action.title for action in all_actions(user.app) if action.title != "Quit"]:
            await user.press("ctrl+p")
            await user.sees("Find an action")
            await user.enters(title)
            await user.press("escape")
            while user.app.screen.is_modal:
                await user.press("escape")
        assert user.app.return_code is None
