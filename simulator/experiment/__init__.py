"""Runs the arms and replicates of a study."""
