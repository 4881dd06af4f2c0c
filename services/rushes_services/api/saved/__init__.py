"""Runs the saved searches over what is new in the library."""
