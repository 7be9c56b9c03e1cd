"""The process of a rank other than 0. It writes no file, and ends when the leader does."""

import os
import sys
import threading
import traceback
from dataclasses import replace
from typing import NoReturn

from wvtui.engine.common.errors import WvtuiError, explained
from wvtui.engine.common.resources import permitted_cpus
from wvtui.engine.corpus.stream import find_stream
from wvtui.engine.runs.heartbeat import Meter
from wvtui.engine.runs.requests import handling_signals
from wvtui.engine.runs.run import Request
from wvtui.engine.training.backends import create_replica
from wvtui.engine.training.distributed.group import Group
from wvtui.engine.training.distributed.rank import RankInfo
from wvtui.engine.training.planning import placed, plan

_POLL_SECONDS = 0.2


def serve(rank_info: RankInfo, rendezvous: str) -> NoReturn:
    group = Group(rank_info, rendezvous)
    heartbeat = group.heartbeat

    def pass_on(request: Request) -> None:
        """The leader needs all ranks for its last checkpoint, and may not have had the signal."""
        if request == Request.STOP:
            heartbeat.stop_wanted = True

    with handling_signals(pass_on):
        threading.Thread(target=_work, args=(group,), daemon=True).start()
        while not heartbeat.ended.wait(_POLL_SECONDS):  # another thread may have caught the signal
            pass
        # Beside the leader, a failure would have torchrun end it before it has said why.
        speaks_for_leader = heartbeat.is_unfinished and rank_info.rank >= rank_info.local_ranks
        # The worker may be deep in a collective, so there is no orderly exit.
        os._exit(1 if heartbeat.failure or speaks_for_leader else 0)


def _work(group: Group) -> None:
    try:
        with explained():
            _train(group)
    except WvtuiError as error:
        group.heartbeat.end(str(error))
    except Exception as error:  # noqa: BLE001 (whatever it is, the leader must learn of it)
        if not group.heartbeat.ended.is_set():
            traceback.print_exc()
        group.heartbeat.end(f"{error!r}.")


def _train(group: Group) -> None:
    meter = Meter()
    group.heartbeat.read_usage = meter.read
    key, settings = group.broadcast_command()
    if not (stream := find_stream(key)):
        raise WvtuiError("The corpus is not in its workspace. All ranks must share WVTUI_HOME.")
    settings = replace(settings, threads=min(settings.threads, permitted_cpus()))
    chosen, placement = placed(plan(stream, settings), group.rank_info)
    meter.uuids = placement.uuids
    problem = chosen.settings.method.module.build_problem(stream, chosen.settings)
    create_replica(group, problem, chosen.settings).serve()


def _end_with_leader() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_leader, daemon=True).start()
    print("ready", flush=True)
    os.dup2(2, 1)  # nobody reads any further
    rank, ranks = int(sys.argv[1]), int(sys.argv[2])
    serve(RankInfo(rank, ranks, rank, ranks), sys.argv[3])
