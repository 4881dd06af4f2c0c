"""Writes the search index. It is the only writer, and so it also runs the reconciler."""
