"""Reads each video's subtitles; or, if it has none, listens to it."""
