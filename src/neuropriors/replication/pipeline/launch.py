"""The process behind every rule: run one stage, as its spec says.

The rules start this file by its path, because a conda environment holds our dependencies and not
this package.
"""

import gc
import json
import logging
import os
import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from shutil import which
from subprocess import run

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[3]))

from neuropriors.errors import InputError
from neuropriors.replication.pipeline.provenance import record
from neuropriors.replication.pipeline.stages.context import Context

log = logging.getLogger("neuropriors")


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("spec")
    parser.add_argument("--input", type=Path, nargs="*", default=[])
    parser.add_argument("--output", type=Path, nargs="+", required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--device", required=True)
    given = parser.parse_args()
    start_logging(given.log, given.output[0])

    spec = json.loads(given.spec)
    provenance = record(given.spec, commit(Path(__file__).parents[4]))
    context = Context(given.input, given.output, provenance, given.data_dir, given.device)
    if spec["stage"] == "train":
        use_widest_vectors()
    try:
        stage = import_module(f"neuropriors.replication.pipeline.stages.{spec['stage']}")
        stage.run(context, **spec["arguments"])
    except (InputError, OSError) as error:
        log.error("%s", error)
        return 2
    except Exception:
        log.exception("the job failed")
        return 1
    return 0


def commit(checkout: Path) -> str | None:
    """The commit that is running, marked `-dirty` after an edit. An installed package has none."""
    if not ((checkout / ".git").exists() and which("git")):
        return None
    describe = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    return run(describe, cwd=checkout, capture_output=True, text=True).stdout.strip() or None


def use_widest_vectors() -> None:
    """Let Numba's loops fill AVX-512's registers; on Intel's CPUs, LLVM would use half of each."""
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()
    if features.get("avx512f"):
        os.environ.setdefault("NUMBA_CPU_FEATURES", f"{features.flatten()},-prefer-256-bit")


def start_logging(path: Path, output: Path) -> None:
    """Send progress and errors to the log and to the terminal, and libraries' warnings too."""
    file = logging.FileHandler(path, "w", encoding="utf-8")
    handlers: list[logging.Handler] = [file, logging.StreamHandler()]
    logging.basicConfig(format=f"{output}: {{message}}", style="{", handlers=handlers)
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)


if __name__ == "__main__":
    # Most jobs are mostly imports, and by default the collector walks their objects over and over,
    # and again at exit.
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    sys.exit(status)
