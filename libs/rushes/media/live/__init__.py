"""Stores a feed as short segments without transcoding it, and reads those as one video."""
