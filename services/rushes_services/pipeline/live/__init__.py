"""Stores recordings as they arrive, and has stages follow them."""
