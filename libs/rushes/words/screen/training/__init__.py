"""Trains the network that reads Cyrillic, Greek and Arabic."""
