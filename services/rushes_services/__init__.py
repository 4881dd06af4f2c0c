"""Holds the services of Rushes, the platform and the pipeline that they share, and the command line."""
