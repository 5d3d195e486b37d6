"""Learns who likes what from a log, and what the log leaves unknown."""
