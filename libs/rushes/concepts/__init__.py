"""Holds the vocabulary of concepts, and scores texts against pictures. Tagging, events and search build on it."""
