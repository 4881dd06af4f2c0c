"""Stores a library. The catalog and the blobs are the truth; the index can be rebuilt from them."""
