"""Checks requests to train detectors, and to roll them back."""
