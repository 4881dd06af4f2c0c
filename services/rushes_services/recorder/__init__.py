"""Records channels, and follows files that are still being written."""
