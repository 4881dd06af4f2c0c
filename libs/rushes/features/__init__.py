"""Turns pictures and text into vectors."""
