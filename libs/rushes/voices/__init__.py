"""Tells voices apart, and learns whose they are."""
