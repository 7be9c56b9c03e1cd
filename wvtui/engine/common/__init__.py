"""Errors, options, progress and limits: what every other layer stands on."""
