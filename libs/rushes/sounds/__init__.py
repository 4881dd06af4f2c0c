"""Finds speech, music, silence and other sounds."""
