"""Runs SigLIP on the CPU. Graphs are built straight from the weights, with no export step and no torch."""
