"""Measures Rushes beside its baselines. `make bench` runs them all."""
