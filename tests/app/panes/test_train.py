"""The Train tab: its form, runs and sweeps."""

import csv
import json
import shlex
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from tests.app.driving import workbench
from tests.app.panes.run_form import fills, moves_to
from tests.engine.runs.running import QUICK, run_here
from tests.engine.training.problems import zipf_text
from tests.recorded import BARE_CARD, FULL_CARD, recorded_run
from tests.support import wvtui
from wvtui.app.panes.train import form
from wvtui.app.panes.train.curves import Overlay
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs.run import Request, all_runs, find_run


async def test_the_form_refuses_what_cannot_work_and_leaves_no_run():
    Path("few.txt").write_text("a b c\n")
    async with workbench(corpus=["few.txt"]) as user:
        await user.sees("3 tokens")
        await user.press("t")
        await user.sees("the highest count is 1")
        await user.press("enter")
        await user.sees("New run", "the highest count is 1")
        assert not all_runs()


async def test_a_preset_fills_in_the_form_until_another_algorithm_is_chosen():
    Path("z.txt").write_text(zipf_text(2000, words=50))
    async with workbench(corpus=["z.txt"]) as user:
        await user.sees("Zipf")
        await user.press("t")
        await user.sees("New run", "preset +‹ none")
        await moves_to(user, "preset")
        await user.press("right")
        await user.sees("preset +‹ best", "algorithm +‹ ensemble", "words × 200")
        await user.press("left")
        await user.sees("preset +‹ none", "algorithm +‹ skipgram", "words × 100")
        await user.press("right", "down", "right")
        await user.sees("preset +‹ none", "algorithm +‹ svd")
        await user.press("up", "right", "enter")
        await user.sees("finished")
    assert open_model("z-ensemble").dim == 200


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


def write_pairs(name):
    Path(name).write_text("".join(f"word{n} word{n + 1} {n % 7}\n" for n in range(29)))


async def test_the_form_checks_benchmarks_and_offers_a_runs_own_after_the_file_has_gone():
    Path("z.txt").write_text(zipf_text(2000, words=50))
    Path("my").write_text("nothing\n")
    write_pairs("my pairs.txt")
    async with workbench(corpus=["z.txt"]) as user:
        await user.sees("Zipf")
        await user.press("t")
        await user.sees("New run")
        await fills(user, benchmarks="my")
        await user.sees("my is not a benchmark")
        await user.press("enter")
        await user.type(" pairs.txt")
        await user.sees("scored on 29")
        assert not all_runs()
        await user.press("enter")
        await user.sees("✓ finished", r"1 my pairs\.txt -?0\.\d\d")
        assert (
            shlex.join(["--benchmark", str(Path.cwd() / "my pairs.txt")])
            in await user.copies_command()
        )
        Path("my pairs.txt").unlink()
        await user.press("c")
        await user.sees("New run", "scored on 29")
        await user.press("enter")
        await user.waits_for(
            lambda: [list(r.status().scores) for r in all_runs()] == [["my pairs.txt"]] * 2
        )


async def test_a_sweep_is_ranked_on_its_own_benchmarks():
    Path("z.txt").write_text(zipf_text(2000, words=50))
    write_pairs("pairs.txt")
    wvtui(
        "sweep", "z.txt", "--name", "s", "--vary", "window=2,3", "--benchmark", "pairs.txt", *QUICK
    )
    Path("pairs.txt").unlink()
    async with workbench(watch="s-window=2") as user:
        await user.sees("sweep: 2 of 2 finished")
        await user.press("b")
        await user.sees(r"pairs\.txt +29 +29")


async def test_without_a_benchmark_the_change_of_neighbours_is_drawn_and_saved():
    Path("z.txt").write_text(zipf_text(2000, words=50))
    run = run_here("m", "z.txt", epochs=100)
    async with workbench(watch="m") as user:
        await user.sees("Neighbours changing", "per 2% of training", r"share replaced \d+%")
        assert "Share of neighbours" in (await user.saves("neighbour-change.svg")).read_text()
        with (await user.saves("neighbour-change.csv")).open(encoding="utf-8-sig") as file:
            saved = [float(row["changed"]) for row in csv.DictReader(file)]
    assert saved == pytest.approx([e["neighbour_change"] for e in run.report()["score_history"]])


async def types_an_impossible_sweep(user):
    await user.sees("Zipf")
    await user.press("t")
    await user.sees("New run")
    await fills(user, vary="min-count=2, 99999")


async def test_a_sweep_is_queued_from_the_form_overlaid_ranked_and_deleted(monkeypatch):
    queued, enqueue = [], form.enqueue
    monkeypatch.setattr(form, "enqueue", queued.append)  # or the runs may finish before a look
    Path("z.txt").write_text(zipf_text(2000, words=50))
    async with workbench(corpus=["z.txt"]) as user:
        await types_an_impossible_sweep(user)
        await user.sees("With min-count=99999: No word reaches")
        await user.press("enter", *["backspace"] * 4)
        await user.sees("2 runs")
        assert not all_runs()
        await user.press("enter")
        await user.sees("queued", "0 of 2 runs finished")
        enqueue(*queued)
        await user.sees("2 of 2 runs finished", "Settings", "b which is best")
        await user.press("u", "down")
        await user.sees("sweep: 2 of 2 finished")
        await user.press("o", "a", "l")
        await user.sees("1 min-count=2", "2 min-count=9", "smoothed", "log axis")
        await user.press("b")
        await user.waits_for(lambda: user.app.pane.id == "evaluate")
        await user.goes_to(2, "sweep: 2 of 2")
        await user.press("X", "y")
        await user.sees("No runs yet")


async def test_enter_counts_even_while_a_refused_start_is_still_on_its_way(monkeypatch):
    mended, create = threading.Event(), form.create_sweep
    monkeypatch.setattr(
        form, "create_sweep", lambda *given, **more: mended.wait(90) and create(*given, **more)
    )
    Path("z.txt").write_text(zipf_text(2000, words=50))
    async with workbench(corpus=["z.txt"]) as user:
        await types_an_impossible_sweep(user)
        await user.press("enter", *["backspace"] * 4, "enter")
        mended.set()
        await user.sees(". of 2 runs finished")


def test_smoothing_calms_a_curve_and_keeps_its_trend_and_ends():
    zigzag = [step + 5.0 * (-1) ** step for step in range(100)]
    assert Overlay().smoothed(zigzag) == zigzag
    calm = Overlay().smoother().smoothed(zigzag)
    assert (calm[0], calm[-1]) == (zigzag[0], zigzag[-1])
    assert calm[5:-5] == pytest.approx(range(5, 95), abs=0.5)


async def peak_bytes_while_watching(name, events):
    run = recorded_run([], name)
    point = json.dumps({"lr": 0.02, "words_per_second": 1e6})[:-1]
    with (run.folder / "history.jsonl").open("w") as log:
        log.writelines(
            f'{point}, "progress": {0.6 * n / events}, "loss": {3 - n / events}, "seconds": {n}}}\n'
            for n in range(1, events + 1)
        )
    tracemalloc.start()
    try:
        async with workbench(watch=name) as user:
            await user.sees(r"2\.5 ┫", "words/s")  # on the loss axis
            return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.slow
async def test_a_million_events_take_no_more_memory_than_a_few_thousand():
    few = await peak_bytes_while_watching("young", 3000)
    assert await peak_bytes_while_watching("old", 1_000_000) < few + 2_000_000


@pytest.mark.parametrize("is_fine_tuned", [False, True])
async def test_a_runs_command_trains_the_same_vectors(is_fine_tuned):
    Path("a text.txt").write_text(zipf_text(2000, words=50))
    run_here("m", "a text.txt", window=3, keep_case=True, seed=7, min_count=2)
    name = "tuned" if is_fine_tuned else "m"
    if is_fine_tuned:
        run_here(name, "a text.txt", base=open_model("m"), min_count=5)
    async with workbench(watch=name) as user:
        await user.sees("✓ finished")
        command = await user.copies_command()
    wvtui(*shlex.split(command)[1:], "--foreground")
    first, again = open_model(name), open_model(f"{name}-again")
    assert again.about.settings == first.about.settings
    assert np.array_equal(again.vectors, first.vectors)


async def test_overlaid_curves_are_saved_with_their_runs():
    recorded_run([], "near"), recorded_run([])
    async with workbench(watch="far") as user:
        await user.sees("WS-353")
        await user.press("space", "down" if user.app.query_one("Runs").cursor_row == 0 else "up")
        await user.sees("1 far", "2 near")
        loss, quality = [(await user.saves(f"{n}.svg")).read_text() for n in ("loss", "quality")]
        assert all(text in loss for text in ("Mean loss", ">far<", ">near<"))
        assert "Score on WS-353" in quality
        with (await user.saves("loss.csv")).open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
    assert len(rows) == 60 and (rows[0]["run"], float(rows[0]["loss"])) == ("far", 4)


async def test_a_german_run_watches_german_words_though_it_has_english_ones():
    Path("de.txt").write_text(
        "der könig ging am montag zum fluss\n" * 90 + "the king is good\n" * 9
    )
    run_here("de", Path("de.txt"))
    async with workbench(watch="de", size=(160, 45)) as user:
        await user.sees("│ könig ", "│ ging ")
        assert "│ king " not in user.screen.split("│ könig ")[0]


@pytest.mark.parametrize(("key", "tab"), [("enter", "search"), ("t", "studies"), ("v", "evaluate")])
async def test_a_finished_run_names_the_keys_that_open_it(key, tab):
    Path("z.txt").write_text(zipf_text(2000, words=50))
    run_here("m", "z.txt")
    async with workbench(watch="m") as user:
        await user.sees("enter opens the model in Search +t studies it +v evaluates it")
        await user.press(key)
        await user.waits_for(
            lambda: user.app.pane.id == tab and user.app.models.current.name == "m"
        )
