"""Scores every shot against the concept vocabulary, and runs the cascades of trained detectors."""
