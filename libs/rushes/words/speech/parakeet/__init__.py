"""Runs NVIDIA's Parakeet, a transducer that knows 25 European languages, in 8-bit integers on a processor."""
