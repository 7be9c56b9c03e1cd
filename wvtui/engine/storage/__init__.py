"""The workspace on disk: folders, permissions, atomic writes, arrays and checksums."""
