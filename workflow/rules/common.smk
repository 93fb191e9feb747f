# The config, and the functions that name each rule's inputs.

import gc
import os
import shlex
import sys
from contextlib import contextmanager, suppress
from functools import cache

import yaml

from neuropriors.errors import InputError
from neuropriors.replication.pipeline import catalogue, jobs, machine, preload, sweeps
from neuropriors.replication.pipeline.config import chosen_from, load, refuse_repeats, require
from neuropriors.replication.pipeline.stored import fingerprint
from neuropriors.replication.pipeline.terminal import Terminal


@contextmanager
def one_message():
    """End on bad input with its message alone: Snakemake would add a traceback."""
    try:
        yield
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


@cache
def plan_of(preset):
    chosen = chosen_from(PRESETS, preset, "preset")
    record = [Path(workflow.basedir, f"docs/results/{name}.tsv") for name in jobs.GATHERED]
    return sweeps.Plan(CONFIG, chosen, SHIPPED, record)


@one_message()
def job_of(stage, preset, **wildcards):
    return stage(plan_of(preset), **wildcards)


def inputs_of(stage, kind, **fixed):
    """An input function: a job's inputs of one kind."""
    return lambda wildcards: list(job_of(stage, **wildcards, **fixed).inputs[kind])


def files_of(stage, **fixed):
    """An input function: the files that a job reads, and that no job makes."""
    return lambda wildcards: job_of(stage, **wildcards, **fixed).files


def spec_of(stage, **fixed):
    """An input function: the file with a job's settings and the digest of its code.

    It counts as new only if an output records another spec, so this needs no .snakemake/.
    """

    @one_message()
    def spec_file(wildcards):
        job = job_of(stage, **wildcards, **fixed)
        path, stale = job.spec_file()
        if job.kept:  # a rule that lacks an input is passed over, and its stored output is used
            if names := ", ".join(sorted(job.unmatched)):
                logger.warning(f"{job.outputs[0]} is kept, but may differ in {names}.")
            return f"(none: keep_models keeps {job.outputs[0]})"
        counts = stale and "params" in choices(workflow.rerun_triggers)
        return str(path) if counts else ancient(str(path))

    return spec_file


def python():
    """The command that starts a job's Python."""
    if not WITH_CONDA:
        return shlex.join([sys.executable, "-P"])
    # That environment lacks this package, so lend it a folder that holds nothing else.
    lent = Path(".snakemake/lent", fingerprint([str(machine.PACKAGE)])).absolute()
    lent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (lent / "neuropriors").symlink_to(machine.PACKAGE)
    return f'PYTHONPATH={shlex.quote(str(lent))} "$CONDA_PREFIX/bin/python" -P'


def choices(option):
    """The values of one of Snakemake's options, as they are written on the command line."""
    return {value.item_to_choice() for value in option or ()}


gc.set_threshold(200_000)  # by default, planning is slowed by walking the same objects again
SHOWN = workflow.output_settings
WORDY = SHOWN.dryrun or SHOWN.verbose or SHOWN.printshellcmds
TERMINAL = Terminal(logger, bar=not (WORDY or choices(SHOWN.quiet) & {"all", "progress"}))

with one_message():
    SHIPPED = yaml.load(Path(workflow.basedir, "config.yaml").read_bytes(), yaml.CSafeLoader)
    entries = workflow.config_settings.config_args or []
    refuse_repeats(map(Path, workflow.configfiles), entries, sys.argv[1:])
    CONFIG, PRESETS = load(config, workflow.config_settings.overwrite_config)
    plan_of(CONFIG.preset)
    for folder in map(Path, [".snakemake", f"results/{CONFIG.preset}"]):
        if not os.access(there := next(filter(Path.exists, [folder, *folder.parents])), os.W_OK):
            raise InputError(f"{there.absolute()} is read-only. Pass --directory another folder.")
if CONFIG.data_dir != SHIPPED["data_dir"] and not CONFIG.data_folder.is_dir():
    logger.warning(f"data_dir {CONFIG.data_dir!r} does not exist, so it has no recordings.")

WITH_CONDA = "conda" in choices(workflow.deployment_settings.deployment_method)
PYTHON = python()
# In every rule, `python` is that command, whatever comes first on the PATH.
shell.prefix('set -euo pipefail; python() {{ {PYTHON} "$@"; }}; ')
ENVIRONMENT = os.path.join(workflow.basedir, "envs", "environment.yaml")


# Any one segment matches, so that a misspelt name can be answered with the nearest one.
wildcard_constraints:
    **dict.fromkeys("preset experiment group seeds paper panel figure sweep table".split(), "[^/]+"),
    point=sweeps.POINT,
