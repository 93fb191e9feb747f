"""The files that travel inside the report, as many as fit."""

import gzip
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass

MARKUP_BYTES = 300  # more than the tag around a file, and its buttons, take


@dataclass(frozen=True)
class Attachment:
    name: str  # under which it is saved
    source: str  # the path, below the working folder, of the file that has the same
    content: bytes | None  # None if it is too large to be worth trying


def attach(ranks: Iterable[Iterable[Attachment]], spare: int) -> dict[str, str]:
    """The files that fit in `spare` bytes, by name, gzipped and in Base64.

    Earlier ranks go first, and within a rank the smallest, so that few files are left out.
    """
    attached: dict[str, str] = {}
    for rank in ranks:
        packed = {
            file.name: b64encode(gzip.compress(file.content, 6, mtime=0)).decode()
            for file in rank
            if file.content is not None and file.name not in attached
        }
        for name, text in sorted(packed.items(), key=lambda item: len(item[1])):
            if (size := len(text) + MARKUP_BYTES) <= spare:
                attached[name] = text
                spare -= size
    return attached
