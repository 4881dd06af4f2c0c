"""Defines, once each, the values that methods, stores and services share. It imports nothing else of ours."""
