"""Reads banners, captions and slates."""
