"""The process behind every rule: run one stage, as its spec says.

The rules start this file by its path, because a conda environment holds our dependencies and not
this package.
"""

import gc
import json
import logging
import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path
from shutil import which

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[3]))

from neuropriors.errors import InputError
from neuropriors.replication.pipeline.audit import stored_spec, with_upstream
from neuropriors.replication.pipeline.digest import fingerprint
from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.stored import record

INPUTS = "data", "models", "files", "tables", "readings", "values", "figures"
# A stage is the function of that name, in the module of that name unless it is listed here.
MODULES = {"data": "arrays", "train": "arrays", "verdicts": "claims", "sweep_table": "sweep"}

log = logging.getLogger("neuropriors")


def parser() -> ArgumentParser:
    arguments = ArgumentParser(description=__doc__)
    arguments.add_argument("spec")
    for name in (*INPUTS, "output"):
        arguments.add_argument(f"--{name}", nargs="*", default=[])
    arguments.add_argument("--data-dir", type=Path)
    arguments.add_argument("--device", default="cpu")
    return arguments


def module_of(stage: str) -> str:
    return f"neuropriors.replication.pipeline.stages.{MODULES.get(stage, stage)}"


def run(given: Namespace) -> None:
    """Call the stage. Its outputs record the inputs that it really read."""
    names = [name for kind in INPUTS for name in getattr(given, kind)]
    spec = with_upstream(given.spec, names, given.files, stored_spec)
    inputs = {kind: [*map(Path, getattr(given, kind))] for kind in INPUTS}
    provenance = record(spec, commit(Path(__file__).parents[4]))
    context = Context(inputs, [*map(Path, given.output)], provenance, given.data_dir, given.device)
    getattr(import_module(module_of(spec["stage"])), spec["stage"])(context, **spec["arguments"])


def commit(checkout: Path) -> str | None:
    """The commit that is running, marked `-dirty` after an edit. An installed package has none."""
    if not ((checkout / ".git").exists() and which("git")):
        return None
    describe = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--exclude=*"]
    return subprocess.run(describe, capture_output=True, text=True).stdout.strip() or None


def use_widest_vectors() -> None:
    """Let Numba's loops fill AVX-512's registers; on Intel's CPUs, LLVM would use half of each."""
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()
    if features.get("avx512f"):
        os.environ.setdefault("NUMBA_CPU_FEATURES", f"{features.flatten()},-prefer-256-bit")


def kernel_folder(code: str) -> str:
    """Where jobs with this code digest, on this kind of CPU, share their compiled kernels.

    Numba writes its cache without a lock, so two kinds of CPU in one folder can swap machine code.
    It also overlooks an edit to any file but the kernel's own.
    """
    from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

    kind = fingerprint([get_host_cpu_name(), get_host_cpu_features().flatten(), code])
    return str(Path(os.environ.get("NUMBA_CACHE_DIR", ".snakemake/numba"), kind).absolute())


if __name__ == "__main__":
    # Most jobs are mostly imports, and by default the collector walks their objects over and over,
    # and again at exit.
    gc.set_threshold(200_000)
    logging.basicConfig(format="{levelname}: {message}", style="{")
    log.setLevel(logging.INFO)
    given = parser().parse_args()
    spec = json.loads(given.spec)
    os.environ["NUMBA_CACHE_DIR"] = kernel_folder(spec["code"])
    if spec["stage"] == "train":
        use_widest_vectors()
    try:
        run(given)
    except Exception as error:
        expected = isinstance(error, InputError | OSError)
        log.error("%s", error if expected else repr(error), exc_info=not expected)
        sys.exit(1)
    gc.freeze()
