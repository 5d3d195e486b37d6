"""What a run measures, one family a file."""
