"""A run's age costs the workbench nothing."""

import json
import tracemalloc

from tests.app.driving import workbench
from tests.recorded import recorded_run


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
            await user.sees(r"2\.8 ┫", "words/s")  # on the loss axis
            return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


async def test_a_million_events_take_no_more_memory_than_a_few_thousand():
    few = await peak_bytes_while_watching("young", 3000)
    assert await peak_bytes_while_watching("old", 1_000_000) < few + 2_000_000
