"""Embeds keyframes with the neural encoder."""
