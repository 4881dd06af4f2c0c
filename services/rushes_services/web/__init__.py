"""Serves the web app's files, and the routes by which browsers reach the public API."""
