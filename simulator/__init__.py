"""funnelsim: a simulator of recommender feedback loops."""
