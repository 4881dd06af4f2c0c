"""Turns the library's values into the API's messages, and back."""
