"""Tells from a file's name whether it is media or subtitles, and which video it belongs to."""
