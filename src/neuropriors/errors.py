"""The one error that users see, and the hint that goes with a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the way out, and needs no traceback.

    It names an argument as Python has it, in backticks and perhaps with a literal value: `bins` or
    `bins=4`. A command prints its own flag there.

    Examples
    --------
    >>> issubclass(InputError, ValueError)
    True
    """


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to `name`, whatever its letter case.

    >>> did_you_mean("Contrast", ["contrast_left", "choice"])
    "Did you mean 'contrast_left'?"
    """
    spellings = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), spellings, n=1, cutoff=0)
    return f"Did you mean {spellings[nearest[0]]!r}?" if nearest else "There are none to choose."
