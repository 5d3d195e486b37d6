"""Objectives: they turn a ranker's predictions into the score that orders items."""
