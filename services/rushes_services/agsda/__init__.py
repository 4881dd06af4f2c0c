"""Trains detectors, and runs their base classifiers."""
