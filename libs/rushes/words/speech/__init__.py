"""Finds the speech in a soundtrack, and writes it down with Parakeet and Whisper."""
