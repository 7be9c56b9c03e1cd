"""Folders, names, files and limits: what every other layer stands on."""
