"""Embeds keyframes with the neural encoder, and describes them with other networks on demand."""
