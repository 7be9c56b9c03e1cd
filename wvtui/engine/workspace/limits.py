"""Sizes past which input is refused. docs/limits.md states them for users."""

MAX_DIM = 10_000
MAX_WORDS = 200_000_000
MAX_TOKEN_CHARACTERS = 200
MAX_UNBROKEN_BYTES = 1_000_000
MAX_QUERY_CHARACTERS = 10_000
MAX_NAME_CHARACTERS = 80
