"""Gives every service its settings, logs, metrics, authentication and handling of outages. It knows no stage."""
