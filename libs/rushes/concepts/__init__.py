"""The vocabulary of concepts, and how well a text matches a picture. Tagging, events and search all build on it."""
