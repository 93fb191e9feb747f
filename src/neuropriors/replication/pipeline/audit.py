"""What made the outputs on disk, by their own account.

Snakemake keeps that knowledge in .snakemake/, which does not travel with results/.
"""

import html
import json
import re
from collections.abc import Callable, Iterable
from hashlib import sha256
from pathlib import Path
from typing import Any

from neuropriors.replication.pipeline.digest import fingerprint
from neuropriors.replication.pipeline.stored import KEY, parse, reading

Spec = dict[str, Any]
ENDINGS = {".png": b"IEND", ".pdf": b"%%EOF", ".html": b"</html>"}


def provenance(path: Path) -> dict[str, Any]:
    """An output's provenance. Raises InputError for a damaged file or a newer format."""
    with reading(path):
        if path.suffix == ".npz":
            import numpy as np  # each library loads only in a job that reads its format

            with np.load(path) as archive:
                return parse(archive[KEY].item(), path)
        if path.suffix == ".parquet":
            import pyarrow.parquet as pq

            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                return parse((file.read().schema.metadata or {})[KEY.encode()], path)
        # Those two keep their index at the end, so their readers notice a cut.
        content = path.read_bytes()
        if ENDINGS[path.suffix] not in content[-16:]:
            raise EOFError("it ends early")
        if path.suffix == ".html":
            tags = re.findall(r'<meta name="([^"]*)" content="([^"]*)">', content.decode())
            return parse(html.unescape(dict(tags)[KEY]), path)
        if path.suffix == ".pdf":  # made with its PNG, which speaks for both
            return {"spec": None}
        from PIL import Image

        with Image.open(path) as image:
            return parse(image.info[KEY], path)


def with_upstream(
    spec: str, inputs: Iterable[str], files: Iterable[str], spec_of: Callable[[str], Spec]
) -> Spec:
    """A job's spec, with a digest of its inputs' specs and of the user's `files` among them.

    So a table gives away a changed training setting even where the models are not at hand.
    """
    own = {name: Path(name).name + sha256(Path(name).read_bytes()).hexdigest() for name in files}
    names = (name for name in inputs if not name.endswith(".pdf"))  # its PNG speaks for a PDF
    made = (own.get(name) or json.dumps(spec_of(name), sort_keys=True) for name in names)
    return json.loads(spec) | {"upstream": fingerprint(sorted(made))}


def stored_spec(path: str) -> Spec:
    return provenance(Path(path))["spec"]
