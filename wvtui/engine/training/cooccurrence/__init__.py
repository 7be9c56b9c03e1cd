"""How often words occur near each other: the counts behind GloVe and SVD."""
