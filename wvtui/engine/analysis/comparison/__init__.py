"""How several models differ: in their words' use, and in their making."""
