"""A report as terminal text, as files of tables, and as figures."""
