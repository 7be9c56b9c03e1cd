"""The parts of fastText's .bin, as `FastText::saveModel` writes them."""

import struct
from typing import NamedTuple

MAGIC = struct.pack("<i", 793712314)
VERSION = 12
SIGNATURE = struct.Struct("<4si")
"""Files from before May 2017 have none, and lack the pruning table and quantisation flags too."""

ARGUMENTS = struct.Struct("<12id")
DICTIONARY = struct.Struct("<3iq")
"""Entries, words, labels and tokens."""
PRUNED = struct.Struct("<q")
ENTRY = struct.Struct("<qb")
"""Behind each key and its NUL: the count, and whether it is a label."""
SHAPE = struct.Struct("<2q")

NEGATIVE_SAMPLING, SKIPGRAM, CLASSIFIER = 2, 2, 3


class Arguments(NamedTuple):
    dim: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    min_n: int
    max_n: int
    lr_update_rate: int
    sample: float
