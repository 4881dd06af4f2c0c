"""What is said of one trained concept."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Summary:
    name: str
    column: int  # its place in the model's scores
    positives: int  # shots
    negatives: int
    drawn: int  # of the negatives, those that were unlabelled
    held_out_ap: float
    text_only_ap: float
    parts: tuple[str, ...]
    warnings: tuple[str, ...] = ()
