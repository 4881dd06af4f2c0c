"""Trains the shot detector on edits that it makes itself: `make shot-detector DATA=...`."""
