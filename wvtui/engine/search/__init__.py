"""Queries, and the words nearest to them."""
