"""Serves the public API, and takes videos in."""
