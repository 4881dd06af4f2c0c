"""Scores every shot against the concept vocabulary."""
