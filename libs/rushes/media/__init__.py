"""Reads the frames and the sound of videos and photos, and writes proxies and clips."""
