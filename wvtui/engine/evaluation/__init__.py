"""Benchmarks: their files, a model's scores on them, and rankings with intervals."""
