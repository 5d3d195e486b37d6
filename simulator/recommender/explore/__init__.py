"""Exploration by optimism about items that little is known of."""
