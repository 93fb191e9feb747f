"""Whether a recording bears the theory out: one rule, for `measure` and for the power analysis."""

from typing import Literal

Agreement = Literal["agrees", "disagrees", "underpowered"]
Range = tuple[float, float]

# Real neurons are never exactly linear or Gaussian, so however many there are, a difference in
# score smaller than this counts for nothing.
TOLERANCE = 0.03


def judge_score(interval: Range | None, expected: Range, alternative: Range) -> Agreement:
    """What the interval of a score of main effects says of the range that the theory expects.

    >>> judge_score((0.6, 0.8), expected=(0.67, 0.75), alternative=(1, 1))
    'agrees'
    >>> judge_score((0.6, 1.0), expected=(0.67, 0.75), alternative=(1, 1))
    'underpowered'
    >>> judge_score((0.9, 1.0), expected=(0.67, 0.75), alternative=(1, 1))
    'disagrees'
    """
    if interval is None:
        return "underpowered"
    low, high = interval[0] - TOLERANCE, interval[1] + TOLERANCE
    fits_theory, fits_alternative = (
        low <= ends[1] and ends[0] <= high for ends in (expected, alternative)
    )
    return "disagrees" if not fits_theory else "underpowered" if fits_alternative else "agrees"


def combine(by_score: Agreement, by_signs: Agreement | None) -> Agreement:
    """The verdict on both predictions. Either can refute the theory.

    Where the theory predicts signs, they must support it, and they rule out a modular code too.
    """
    return by_score if by_signs is None or by_score == "disagrees" else by_signs
