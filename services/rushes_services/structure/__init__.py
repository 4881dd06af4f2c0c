"""Splits each video into scenes and chapters."""
