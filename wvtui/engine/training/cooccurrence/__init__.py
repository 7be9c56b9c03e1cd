"""How often words occur near each other: the counts behind GloVe and SVD."""

import numpy as np

PAIR = np.dtype([("first", "<u4"), ("second", "<u4"), ("count", "<f4")])
"""first ≥ second. Words d places apart add 1/d to the count, and a word with itself 2/d."""
