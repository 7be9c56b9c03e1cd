"""How many programs of a compiled kernel a card holds at once, by CUDA's rules of occupancy."""

from typing import Any

_WARP = 32
_PARTITIONS, _PARTITION_REGISTERS = 4, 16384
"""A multiprocessor's registers lie in four parts, and all of a warp's must lie in one."""
_REGISTER_UNIT = 256

_MOST_PROGRAMS = {70: 32, 80: 32, 89: 24, 90: 32, 100: 32, 103: 32, 110: 24, 120: 24, 121: 24}
"""On a multiprocessor, by compute capability. Every other card holds at least 16."""


def resident_programs(card: Any, *, warps: int, registers: int, shared_bytes: int) -> int:
    """`card` is torch's device properties. `registers` are a thread's, and memory a program's."""
    capability = 10 * card.major + card.minor
    # From Ampere on, the driver takes a kilobyte beside each program's own shared memory.
    reserved, unit = (1024, 128) if card.major >= 8 else (0, 256)
    warp_registers = _rounded_up(registers * _WARP, _REGISTER_UNIT)
    limits = (
        _PARTITIONS * (_PARTITION_REGISTERS // warp_registers) // warps,
        card.shared_memory_per_multiprocessor // max(_rounded_up(shared_bytes + reserved, unit), 1),
        card.max_threads_per_multi_processor // (warps * _WARP),
        _MOST_PROGRAMS.get(capability, 16),
    )
    return int(card.multi_processor_count * min(limits))


def _rounded_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit
