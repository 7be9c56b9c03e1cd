"""The paragraphs that both sides must find from their text."""

import random
from pathlib import Path


def probes(corpus: Path, count: int = 1000) -> list[tuple[int, str]]:
    """Line numbers from 0, and texts. The corpus must have no empty lines."""
    with corpus.open(encoding="utf-8") as file:
        return random.Random(0).sample(list(enumerate(file)), count)
