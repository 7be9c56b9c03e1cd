"""The Corpus and Train panes."""

from pathlib import Path

import pytest

from tests.app.driving import workbench
from tests.engine.training.problems import zipf_text
from tests.recorded import BARE_CARD, FULL_CARD, recorded_run
from tests.support import wvtui
from wvtui.engine.runs.run import Request, all_runs, find_run

SENTENCES = "the cat sat on the mat\n" * 30 + "the dog sat on the log\n" * 10 + "a zebra\n"


@pytest.fixture(autouse=True)
def no_run_outlives_its_test():
    yield
    for run in all_runs():
        run.request_file(Request.STOP).touch()


async def test_from_a_typed_path_to_a_models_neighbours():
    Path("pets.txt").write_text(SENTENCES)
    async with workbench() as user:
        await user.goes_to(1, "sample-en", "pets.txt")
        await user.type("pets.txt")
        await user.press("enter")
        await user.sees("242 tokens", "9 types", "41 lines", "2 seen once", "Zipf", "Min-count")
        await user.press("slash", "z")
        await user.waits_for(lambda: "zebra" in user.screen and " cat" not in user.screen)
        await user.press("escape", "t")
        await user.sees("New run", "7 words × 100", "of memory")
        await user.press("enter")
        await user.sees("✓ finished")
        await user.press("enter")
        await user.sees("pets-skipgram · 7 × 100")
        await user.type("cat")
        await user.sees("exact", "dog")
        await user.press("escape", "c")
        await user.sees(r"\d%.* sat")


async def test_the_form_refuses_what_cannot_work_and_leaves_no_run():
    Path("few.txt").write_text("a b c\n")
    async with workbench(corpus=["few.txt"]) as user:
        await user.sees("3 tokens")
        await user.press("t")
        await user.sees("the highest count is 1")
        await user.press("enter")
        await user.sees("New run", "the highest count is 1")
        assert not all_runs()


async def test_phrases_ngrams_and_what_training_sees():
    async with workbench(corpus=["sample-en"]) as user:
        await user.sees("Zipf")
        await user.press("p")
        await user.sees("score", "_")
        await user.press("slash")
        await user.type("new y")
        await user.sees("new_york")
        await user.press("escape", "v")
        await user.sees("Type a sentence, to see")
        await user.press("slash")
        await user.type("the capi")
        await user.sees("Completes capi", r"\d%.* capital")
        await user.press("escape", "v")
        await user.sees("subsampling")
        await user.press("slash")
        await user.type("the capital xyzzy")
        await user.sees("unknown +xyzzy", r"\d% +\w+ +the")


async def test_a_run_from_elsewhere_is_paused_resumed_stopped_and_deleted():
    Path("corpus.txt").write_text(zipf_text(20_000))
    endless = ("--epochs", 1_000_000, "--dim", 8, "--threads", 1, "--device", "cpu")
    wvtui("train", "corpus.txt", "--name", "m", "--detach", *endless)
    async with workbench() as user:
        await user.sees("words/s", "left", "cores", r"word\d+ +word\d+")
        await user.press("p")
        await user.sees("paused at")
        await user.press("r")
        await user.sees("words/s")
        await user.press("escape", "s")
        await user.sees("Stop m at a checkpoint")
        await user.press("enter", "escape")
        assert not find_run("m").request_file(Request.STOP).exists()
        await user.press("s", "y")
        await user.sees("stopped at")
        await user.press("x", "y")
        await user.sees("No runs yet")


async def test_documents_are_found_from_a_typed_text():
    Path("pets.txt").write_text(SENTENCES)
    wvtui("train", "pets.txt", "--name", "m", "--algorithm", "doc2vec", "--sample", 0)
    async with workbench("m") as user:
        await user.press("escape", "d")
        await user.type("dog log")
        await user.sees("the dog sat on the log")


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_the_gpu_panel_shows_a_run_on_another_host(size):
    recorded_run([FULL_CARD])
    async with workbench(watch="far", size=size) as user:
        await user.sees(
            "GPU 0", "H100", r"load .*[▁-█] 97%", r"3\.1\+10\.0/85 GB", "61°C", "412/700 W"
        )


async def test_what_a_card_does_not_offer_is_left_out():
    recorded_run([BARE_CARD])
    async with workbench(watch="far") as user:
        await user.sees("GPU 1", r"13\.1/85 GB")
        assert not any(text in user.screen for text in ("load", "°C", "power", "others"))


async def test_every_card_of_every_host_has_its_line():
    recorded_run([FULL_CARD, BARE_CARD | {"host": "node8"}])
    async with workbench(watch="far", size=(160, 45)) as user:
        await user.sees("2 GPUs", "node7:0 .*97%", r"node8:1 .*13\.1/85 GB")
