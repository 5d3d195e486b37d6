"""Turns a run folder into charts and a page."""
