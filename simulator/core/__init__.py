"""Keyed draws, batch types, top-k and the component registry."""
