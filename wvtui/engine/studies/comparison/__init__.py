"""How several models differ: in their use of words, and in their settings."""
