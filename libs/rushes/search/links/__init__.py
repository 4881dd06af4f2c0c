"""Finds the segments of other videos that are related to a range of one video."""
