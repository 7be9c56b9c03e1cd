"""The Compare tab: several models side by side."""
