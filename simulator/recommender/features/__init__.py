"""What the recommender counts, and the features that it makes of that."""
