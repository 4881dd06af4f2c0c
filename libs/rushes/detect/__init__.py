"""Trains concept detectors on a user's labels, from the table to the model and its report."""
