"""Paired statistics and claims."""
