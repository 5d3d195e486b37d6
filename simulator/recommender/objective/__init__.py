"""Objectives: what the ranker's chance of a click is turned into before ordering."""
