"""Finds what is said and written in a video: subtitles, speech and text on screen, and their names and keywords."""
