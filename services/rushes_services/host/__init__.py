"""Runs any set of services in one process: all of them on a laptop, one in a pod."""
