"""`neuropriors run`: Snakemake on the installed workflow, in the current folder."""

import re
import runpy
import sys
from pathlib import Path
from typing import NoReturn

PACKAGE = Path(__file__).parents[1]


def project() -> Path:
    """The folder with the Snakefile: inside a wheel's package, or at the top of a checkout."""
    packaged = PACKAGE / "project"
    return packaged if packaged.is_dir() else PACKAGE.parents[1]


def main(arguments: list[str]) -> NoReturn:
    """Become Snakemake, so that signals and the exit status are its own."""
    sys.argv[1:] = ["--snakefile", str(project() / "Snakefile"), *map(with_profile, arguments)]
    try:
        runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
    except KeyboardInterrupt:  # while Snakemake loads; from then on, the Snakefile answers it
        print("\nInterrupted.", file=sys.stderr)
    sys.exit(2)  # Snakemake itself always exits


def with_profile(word: str) -> str:
    """Point `workflow/profiles/NAME` at the installed profile, unless this folder has its own."""
    profile = re.fullmatch(r"(--[\w-]+=)?(workflow/profiles/\w+)/?", word)
    if not profile or Path(profile[2]).exists():
        return word
    return f"{profile[1] or ''}{project() / profile[2]}"
