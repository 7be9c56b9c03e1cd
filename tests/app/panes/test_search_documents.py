"""Documents by meaning, in the Search tab."""

from pathlib import Path

from tests.app.driving import workbench
from tests.engine.studies.test_documents import TABLE, VECTORS
from tests.sets import store_set
from tests.support import store_model, wait_until
from wvtui.app.background import activities
from wvtui.app.panes.search import documents
from wvtui.engine.library import indexing
from wvtui.engine.search import passages


async def test_a_model_without_a_corpus_gets_one_and_is_asked_for_the_columns():
    store_model(VECTORS)
    Path("texts.csv").write_text(TABLE.replace("name,", "id,").replace(",d,", ",[/d],"))
    async with workbench("tiny") as user:
        await user.sees("esc and then d searches documents")
        await user.press("escape", "d")
        await user.sees("without its corpus", "esc and then o chooses a corpus")
        await user.press("escape", "o")
        await user.picks("Search which corpus", "texts.csv")
        await user.sees("The columns of texts.csv")
        await user.press("enter")
        await user.sees("Type a phrase")
        await user.type("kitten")
        await user.sees(r"0\.99 long +1950 .*cat cat", r"year 1950 · similarity \[/d\]")
        await user.press("enter")
        assert "--corpus texts.csv" in (await user.repeats_as_command()).replace(
            f"{Path.cwd()}/", ""
        )
        await user.press("enter")
        await user.sees("Documents like number 4 in texts.csv")
        await user.press("slash")
        await user.type("zebra")
        await user.sees("knows no word of this text")


async def test_a_set_searches_the_corpus_tabs_text():
    store_set("years", {"1900": [VECTORS] * 2, "1950": [VECTORS | {"kitten": [0, 1, 0]}] * 2})
    Path("t.txt").write_text("cat\ncar\nrain\n")
    async with workbench("years", corpus=["t.txt"]) as user:
        await user.sees("3 tokens")
        await user.goes_to(3, "esc and then d searches documents")
        await user.press("escape", "d")
        await user.type("kitten")
        await user.sees(r"1900 +0\.99 +0\.99 +0\.99 +1 +cat.*\n. *1950 +1\.00 .* 2 +car")
        await user.press("enter")
        await user.repeats_as_command()
        await user.press("d")
        await user.sees("share of replicates")


async def test_typing_does_not_restart_the_embedding_which_can_be_cancelled(monkeypatch):
    begun, write = [], passages._write

    def endless_at_first(folder, texts, stream, progress):
        begun.append(True)
        wait_until(lambda: progress("embedding", 0.5) or len(begun) > 1)
        write(folder, texts, stream, progress)

    monkeypatch.setattr(passages, "_write", endless_at_first)
    store_model(VECTORS)
    Path("t.txt").write_text("cat\ncar\n")
    async with workbench("tiny", corpus=["t.txt"]) as user:
        await user.sees("2 tokens")
        await user.goes_to(3, "esc and then d")
        await user.press("escape", "d")
        await user.waits_for(lambda: begun)
        await user.press(*"truck", "ctrl+x")
        await user.sees("was cancelled", "esc and then i")
        await user.press("escape", "i")
        await user.sees(r"0\.99 +2 +car")
        assert len(begun) == 2


async def test_an_answer_from_the_index_says_so_and_is_then_made_exact(monkeypatch):
    monkeypatch.setattr(indexing, "_FEWEST_PASSAGE_VALUES", 0)
    monkeypatch.setattr("wvtui.engine.search.index._LEAST_SPEEDUP", 0)
    monkeypatch.setattr(documents, "_PAUSE_SECONDS", 600)
    store_model({f"w{n}": [n, 100 - n, n % 7] for n in range(100)})
    Path("t.txt").write_text("".join(f"w{n} w{n // 2}\n" for n in range(100)))
    async with workbench("tiny", corpus=["t.txt"]) as user:
        await user.sees("200 tokens")
        await user.goes_to(3, "esc and then d")
        await user.press("escape", "d")
        await user.sees("Type a phrase")
        await user.waits_for(lambda: not activities)
        await user.type("w4")
        await user.sees("approximate")
        monkeypatch.setattr(documents, "_PAUSE_SECONDS", 0.01)
        await user.type("0")
        await user.waits_for(lambda: "approximate" not in user.screen and "cosine" in user.screen)
