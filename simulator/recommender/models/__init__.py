"""Models that several stages share."""
