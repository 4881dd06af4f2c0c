"""Finds how each shot is framed: its size, and how the camera moves."""
