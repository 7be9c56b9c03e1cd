"""The life of a rank other than 0. It writes no file, and ends when the leader does."""

import os
import signal
import sys
import threading
import traceback
from dataclasses import replace
from typing import NoReturn

from wvtui.engine.corpus.stream import find_stream
from wvtui.engine.runs.orders import SIGNALS
from wvtui.engine.runs.usage import Meter
from wvtui.engine.training import word2vec
from wvtui.engine.training.devices import word2vec_replica
from wvtui.engine.training.distributed.group import Group
from wvtui.engine.training.distributed.seats import Seat
from wvtui.engine.training.planning import placed, plan
from wvtui.engine.workspace.errors import WvtuiError, explained
from wvtui.engine.workspace.resources import permitted_cpus


def serve(seat: Seat, rendezvous: str) -> NoReturn:
    group = Group(seat, rendezvous)
    # A scheduler signals all ranks, and the leader needs them for its last checkpoint.
    for number in (*SIGNALS, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_work, args=(group,), daemon=True).start()
    group.pulse.ended.wait()
    os._exit(1 if group.pulse.trouble else 0)  # the worker may be deep in a collective


def _work(group: Group) -> None:
    try:
        with explained():
            _train(group)
    except WvtuiError as error:
        group.pulse.end(str(error))
    except Exception as error:  # noqa: BLE001 (whatever it is, the leader must learn of it)
        if not group.pulse.ended.is_set():
            traceback.print_exc()
        group.pulse.end(f"{error!r}.")


def _train(group: Group) -> None:
    meter = Meter()
    group.pulse.tell = meter.read
    key, settings = group.order()
    if not (stream := find_stream(key)):
        raise WvtuiError("The corpus is not in its workspace. All ranks must share WVTUI_HOME.")
    settings = replace(settings, threads=min(settings.threads, permitted_cpus()))
    chosen, placement = placed(plan(stream, settings), group.seat)
    meter.uuids = placement.uuids
    problem = word2vec.pose(stream, chosen.settings)
    word2vec_replica(group, problem, chosen.settings).serve()


def _end_with_leader() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_leader, daemon=True).start()
    print("ready", flush=True)
    os.dup2(2, 1)  # nobody reads any further
    rank, ranks = int(sys.argv[1]), int(sys.argv[2])
    serve(Seat(rank, ranks, rank, ranks), sys.argv[3])
