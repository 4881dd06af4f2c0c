"""Declares the stages, carries their tasks to workers, and reads what they have made."""
