"""Users' files: archives, compression, encodings, tables, word lists and downloads."""
