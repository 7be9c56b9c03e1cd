"""Users' files: archives, compression, encodings, tables and word lists."""
