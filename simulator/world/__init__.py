"""Users, items and their behaviour. Hidden from the recommender."""
