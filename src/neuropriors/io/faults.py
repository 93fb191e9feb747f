"""What every reader says of a file that is too large or damaged."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from neuropriors.errors import InputError


def refuse_past(size: int, limit: int, unit: str, name: Path | str) -> None:
    """Stop before reading what would take too much memory."""
    if size > limit:
        raise InputError(
            f"{name} has {size:,} {unit}, and the limit is {limit:,}. "
            "Save just the part that you need."
        )


@contextmanager
def explained(path: Path, kind: str) -> Iterator[None]:
    """Turn a library's complaint about a file into a message."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a cut-off file fails in whatever way its parser happens to
        if isinstance(error, OSError) and error.filename and error.strerror:
            raise InputError(f"Can't read {error.filename}: {error.strerror}.") from None
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{path} is damaged or cut short, or not {kind}: {cause}") from error
