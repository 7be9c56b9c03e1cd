"""Raw prose of any size, made from a few real texts, as plain text, CSV and JSON Lines."""

import csv
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from string import ascii_lowercase

from xopen import xopen


def write_prose(texts: list[str], size: int, folder: Path) -> dict[str, Path]:
    """The same paragraphs in each format. Every tenth of the tables' cells has a line break."""
    paths = {kind: folder / f"prose.{kind}" for kind in ("txt", "csv", "jsonl")}
    with (
        paths["txt"].open("wb") as plain,
        paths["csv"].open("w", encoding="utf-8", newline="") as table,
        paths["jsonl"].open("w", encoding="utf-8") as records,
    ):
        rows = csv.writer(table)
        rows.writerow(["id", "year", "text"])
        for number, paragraph in enumerate(_paragraphs(texts)):
            plain.write(f"{paragraph}\n".encode())
            text = paragraph if number % 10 else paragraph.replace(" ", "\n", 1)
            record = {"id": f"p{number}", "year": 1900 + number % 120, "text": text}
            rows.writerow(record.values())
            print(json.dumps(record), file=records)
            if plain.tell() >= size:
                return paths
    raise AssertionError("the paragraphs never end")


def _paragraphs(texts: list[str]) -> Iterator[str]:
    """The texts again and again. Mere copies would bring no new words, which cost the most.

    So each copy respells some of the words that occur once, as many as Heaps' law predicts. Its
    exponent is the share of such words in the vocabulary.
    """
    whole = ""
    for path in texts:
        with xopen(path, encoding="utf-8") as file:
            whole += file.read() + "\n"
    parts = re.split(r"(\s+)", whole)
    counts = Counter(parts[::2])
    rare = [place for place in range(0, len(parts), 2) if counts[parts[place]] == 1]
    exponent, generator = len(rare) / len(counts), random.Random(1)
    for copy in count(1):
        spelled = parts.copy()
        for place in generator.sample(rare, int(len(rare) * copy ** (exponent - 1)) * (copy > 1)):
            word, letters = parts[place], "".join(generator.choices(ascii_lowercase, k=2))
            spelled[place] = word[: len(word) // 2] + letters + word[len(word) // 2 :]
        yield from filter(str.strip, "".join(spelled).split("\n"))
