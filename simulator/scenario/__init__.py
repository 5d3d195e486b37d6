"""Scenario files: schema, loading and merging."""
