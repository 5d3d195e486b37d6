"""The exact value of the best slate, for regret."""
