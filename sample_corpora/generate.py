"""Write the sample corpora and their known answers from the tables in facts-*.toml.

Run it from a checkout: python sample_corpora/generate.py
"""

import lzma
import random
import re
import tomllib
from collections.abc import Iterator
from itertools import islice, permutations
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
BENCHMARKS = FOLDER.parent / "wvtui" / "data" / "benchmarks"
LANGUAGES = ("en", "de")
TOKENS = 1_000_000

Table = dict[str, Any]

_SLOT = re.compile(r"\{(\w+)\}")
_ALTERNATIVES = re.compile(r"\(([^()]*)\)")


def read_facts(language: str) -> Table:
    facts = tomllib.loads((FOLDER / f"facts-{language}.toml").read_text("utf-8"))
    for topic in facts["topics"]:
        head, *rows = (map(str.strip, row.split("|")) for row in topic["table"].splitlines())
        columns = list(head)
        topic["rows"] = [dict(zip(columns, row, strict=True)) for row in rows]
        topic["patterns"] = topic["patterns"].splitlines()
    return facts


def _passages(facts: Table, chance: random.Random) -> Iterator[str]:
    """Endless passages, each of a few sentences about one row of one table."""
    topics = facts["topics"]
    weights = [len(topic["rows"]) * topic.get("weight", 1) for topic in topics]
    while True:
        [topic] = chance.choices(topics, weights)
        row = chance.choice(topic["rows"])
        slots = facts["fillers"] | row | chance.choice(topic.get("voices", [{}]))
        patterns = chance.sample(topic["patterns"], chance.choice((1, 1, 1, 2, 3)))
        yield " ".join(_sentence(pattern, slots, chance) for pattern in patterns)


def _sentence(pattern: str, slots: Table, chance: random.Random) -> str:
    def filling(slot: re.Match[str]) -> str:
        if slot[1] == "number":  # gives the corpus a tail of rare words, as real text has
            return str(1 + int(chance.paretovariate(0.35)) % 5000)
        return chance.choice(slots[slot[1]].split(", "))

    text = _ALTERNATIVES.sub(lambda group: chance.choice(group[1].split("/")), pattern)
    while _SLOT.search(text):
        text = _SLOT.sub(filling, text)
    text = " ".join(text.split())
    return text[0].upper() + text[1:]


def corpus(facts: Table, tokens: int = TOKENS, seed: int = 1) -> Iterator[str]:
    """Lines change their subject, as real text does: GloVe learns nothing from a count of zero."""
    chance = random.Random(seed)
    passages = _passages(facts, chance)
    while tokens > 0:
        line = " ".join(islice(passages, chance.randint(1, 8)))
        tokens -= len(line.split())
        yield line + "\n"


def questions(facts: Table) -> Iterator[str]:
    """The analogies that the tables imply, in the format of Google's set."""
    for topic in facts["topics"]:
        for section, (first, second) in topic.get("questions", {}).items():
            yield f": {section}\n"
            pairs = [f"{row[first]} {row[second]}" for row in topic["rows"]]
            # Each pair is asked from five others, which keeps the set quick to score.
            for i, j in permutations(range(len(pairs)), 2):
                if (j - i) % len(pairs) <= 5:
                    yield f"{pairs[i]} {pairs[j]}\n"


def main() -> None:
    for language in LANGUAGES:
        facts = read_facts(language)
        text = "".join(corpus(facts))
        (FOLDER / f"sample-{language}.txt.xz").write_bytes(lzma.compress(text.encode()))
        (BENCHMARKS / f"sample-{language}.txt").write_text("".join(questions(facts)), "utf-8")


if __name__ == "__main__":
    main()
