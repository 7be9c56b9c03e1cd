"""Whether a run can work, found out before anything is allocated."""

from dataclasses import dataclass, replace

from wvtui.engine.common.display import size
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.resources import permitted_memory
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.training.distributed.rank import RankInfo
from wvtui.engine.training.gpu.device_selection import Placement, place
from wvtui.engine.training.gpu.device_spec import spec_of
from wvtui.engine.training.settings import Settings

_PROCESS_BYTES = 250_000_000
_FEWEST_TOKENS_PER_LINE = 1.1
"""In a list of words, a few entries such as `U.S.` fall into two tokens."""


@dataclass(frozen=True)
class Plan:
    settings: Settings
    """With every choice made."""
    words: int
    memory: int
    """Bytes, without the mapped stream, which the system can drop at any time."""


def plan(stream: Stream, settings: Settings) -> Plan:
    """What these settings come to on this corpus and machine, or why they cannot work."""
    settings = settings.resolved(stream.tokens)
    words = stream.words_kept(settings.min_count)
    if not words:
        raise WvtuiError(
            f"No word reaches --min-count {settings.min_count}: the highest count is "
            f"{stream.counts[0]}. Lower --min-count, or use more text."
        )
    if stream.tokens < _FEWEST_TOKENS_PER_LINE * stream.lines:
        every = "Every" if stream.tokens == stream.lines else "Nearly every"
        raise WvtuiError(
            f"{every} {settings.unit} of the corpus holds a single word, so there are no "
            "co-occurrences. If the text has one word a line, use --unit paragraph or --unit file."
        )
    memory = _PROCESS_BYTES + settings.method.module.memory_needed(stream, words, settings)
    if memory > (permitted := permitted_memory()):
        raise WvtuiError(
            f"{words:,} words × {settings.dim} dimensions need {size(memory)} of memory, and this "
            f"process may use {size(permitted)}. Raise --min-count or lower --dim."
        )
    return Plan(settings, words, memory)


def placed(
    plan: Plan, rank_info: RankInfo, cpu_seconds: float | None = None
) -> tuple[Plan, Placement]:
    """The plan with `auto` decided, and its device, checked. On a GPU, this imports torch."""
    copies = 1 if rank_info.ranks == 1 else 2  # a replica also keeps the last merged tables
    placement = place(
        plan.settings, copies * (plan.memory - _PROCESS_BYTES), rank_info, cpu_seconds
    )
    # Ranks each find their own card. Only if `auto` came to the CPU must they all be told.
    if rank_info.ranks > 1 and (placement.gpu or spec_of(plan.settings).kind != "auto"):
        return plan, placement
    return replace(plan, settings=replace(plan.settings, device=placement.device)), placement
