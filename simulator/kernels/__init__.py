"""Compiled building blocks: vectors of any length, top-k and search. The SIMD code lives here."""
