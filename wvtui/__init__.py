"""A terminal workbench for word vectors."""
