"""A run from request to report: plan, simulate, store and resume."""
