"""The limits of some cards, under the names that torch's device properties give them."""

from types import SimpleNamespace


def _card(capability, processors, threads, shared_kilobytes):
    return SimpleNamespace(
        major=capability // 10,
        minor=capability % 10,
        multi_processor_count=processors,
        max_threads_per_multi_processor=threads,
        shared_memory_per_multiprocessor=1024 * shared_kilobytes,
        shared_memory_per_block_optin=1024 * (shared_kilobytes - (capability >= 80)),
    )


CARDS = {
    "V100": _card(70, 80, 2048, 96),
    "T4": _card(75, 40, 1024, 64),
    "A100": _card(80, 108, 2048, 164),
    "RTX 3090": _card(86, 82, 1536, 100),
    "L4": _card(89, 58, 1536, 100),
    "H100": _card(90, 132, 2048, 228),
    "B200": _card(100, 148, 2048, 228),
    "RTX 5090": _card(120, 170, 1536, 100),
}
