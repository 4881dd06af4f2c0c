"""Ranking, and the mapping of text to concepts."""
