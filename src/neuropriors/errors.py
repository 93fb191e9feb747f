"""The one error that users see, and what it says of a misspelt name or an unreadable file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """Bad input. The message names the cause and the way out, and needs no traceback.

    It names an argument as Python has it, in backticks and perhaps with a literal value: `step` or
    `step=4`. A command prints its own flag there.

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


def refuse_past(size: int, limit: int, unit: str, name: Path | str) -> None:
    """Stop before reading what would take too much memory."""
    if size > limit:
        raise InputError(
            f"{name} has {size:,} {unit}, and the limit is {limit:,}. "
            "Save just the part that you need."
        )


@contextmanager
def reading(path: Path, kind: str, faults: type[Exception] = Exception) -> Iterator[None]:
    """Turn a library's complaint about a file into a message.

    A damaged file fails in whatever way its parser happens to, so only the library's call belongs
    inside, or else `faults` must be narrowed. A bug of ours is never blamed on the file.
    """
    try:
        yield
    except InputError:
        raise
    except (faults, MemoryError) as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        if isinstance(error, MemoryError) or "out of memory" in cause or "allocate" in cause:
            raise InputError(f"{path} does not fit in memory. Save the part you need.") from None
        if isinstance(error, OSError) and error.filename and error.strerror:
            raise InputError(f"Can't read {error.filename}: {error.strerror}.") from None
        raise InputError(f"{path} is damaged or cut short, or not {kind}: {cause}") from error
