"""Describes a scene or a chapter, by a title, a summary, keywords and names."""
