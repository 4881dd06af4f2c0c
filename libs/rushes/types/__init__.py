"""The values that methods, stores and services share, each defined once. This package imports nothing else of ours."""
