"""N-gram language models on a stream of ids."""
