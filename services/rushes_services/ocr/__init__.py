"""Reads the banners, captions and slates of each video."""
