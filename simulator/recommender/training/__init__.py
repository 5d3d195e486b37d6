"""The log, and how stages learn from it."""
