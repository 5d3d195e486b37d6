"""Ways to merge what the channels found."""
