"""From a stream of token ids to vectors, in the calling process."""
