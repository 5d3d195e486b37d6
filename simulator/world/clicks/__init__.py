"""Click models: how attention falls down a slate."""
