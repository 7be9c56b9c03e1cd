"""From text files to a cached stream of token ids, and its statistics."""
