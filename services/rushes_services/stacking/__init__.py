"""Refines trained detectors' scores with what the other concepts, and the keyframes around, say."""
