"""`python -m publish`: record what is built in results/, and write the page."""

import sys
from pathlib import Path

from neuropriors.errors import InputError
from publish.page import render
from publish.record import record

ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    try:
        record(ROOT / "results/paper", ROOT / "results/quick", ROOT / "docs/results")
        (ROOT / "docs/results.md").write_text(render(ROOT / "docs/results"), "utf-8")
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
