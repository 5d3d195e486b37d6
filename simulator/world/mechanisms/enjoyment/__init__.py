"""A click is not satisfaction: enjoyment, bait, and the signals that hint at them."""
