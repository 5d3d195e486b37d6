"""Pre-rankers."""
