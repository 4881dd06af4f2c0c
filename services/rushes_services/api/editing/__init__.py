"""Editors' shots, chapters and cards, laid over what the pipeline found."""
