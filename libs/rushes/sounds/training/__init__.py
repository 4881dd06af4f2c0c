"""Trains the network that names sounds."""
