"""The command behind every rule: run one stage of the pipeline, as its spec says."""

import gc
import json
import logging
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from neuropriors.errors import InputError
from neuropriors.replication.pipeline import machine, preload
from neuropriors.replication.pipeline.stages import STAGES, Context
from neuropriors.replication.pipeline.stored import provenance, upstream

MADE = "data", "models", "tables", "figures"  # inputs that other jobs make

log = logging.getLogger("neuropriors")


def run(words: Sequence[str]) -> None:
    """Call the stage. Its outputs record the inputs that it really read."""
    parser = ArgumentParser(prog="python -m neuropriors.replication", description=__doc__)
    parser.add_argument("stage", choices=STAGES)
    parser.add_argument("spec", type=Path)
    for kind in (*MADE, "files", "output"):
        parser.add_argument(f"--{kind}", nargs="*", default=[], type=Path)
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--device", default="cpu")
    given = parser.parse_args(words)

    inputs = {kind: getattr(given, kind) for kind in (*MADE, "files")}
    sources = [provenance(path) for kind in MADE for path in inputs[kind] if path.suffix != ".pdf"]
    spec = json.loads(given.spec.read_bytes())["spec"]
    spec["upstream"] = upstream((source["spec"] for source in sources), given.files)
    context = Context(inputs, given.output, spec, sources, given.data_dir, given.device)
    getattr(import_module(STAGES[given.stage]), given.stage)(context, **spec["arguments"])


def job(words: Sequence[str]) -> int:
    """Run a stage in a process that does nothing else, and return the exit status."""
    logging.basicConfig(format="{levelname}: {message}", style="{")
    log.setLevel(logging.INFO)
    if words and words[0] in ("data", "train", "measure"):
        os.environ["NUMBA_CACHE_DIR"] = machine.kernel_folder()
    if words and words[0] == "train":
        machine.use_widest_vectors()
    try:
        run(words)
    except KeyboardInterrupt:
        log.error("It was interrupted. The same command will do only what is left.")
    except (InputError, OSError) as error:
        log.error("%s", error)
    except Exception as error:
        log.exception("%r", error)
    else:
        gc.freeze()  # or the collector would walk every object once more at exit
        return 0
    return 1


if __name__ == "__main__":
    # Most jobs are mostly imports, and by default the collector walks their objects over and over.
    gc.set_threshold(200_000)
    if sys.argv[1:] == ["preload"]:
        preload.serve(job)
    else:
        status = preload.delegate(sys.argv[1:])
        sys.exit(job(sys.argv[1:]) if status is None else status)
