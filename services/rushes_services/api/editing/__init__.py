"""Lays editors' shots, chapters and cards over what the pipeline found."""
