"""Reads each video once, and splits it into chunks of shots with their keyframes."""
