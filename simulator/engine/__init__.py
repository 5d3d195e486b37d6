"""The calendar, and the one place where world and recommender meet."""
