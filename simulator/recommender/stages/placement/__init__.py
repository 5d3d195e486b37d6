"""Placements: the only stages that may add items to a slate."""
