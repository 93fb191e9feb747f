# The config, and the functions that name each rule's inputs.

import gc
import json
import os
import shlex
import signal
import sys
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache, partial

import yaml

from neuropriors.errors import InputError
from neuropriors.replication.pipeline import catalogue, costs, ending, internals, launch, sweeps
from neuropriors.replication.pipeline.config import load, require
from neuropriors.replication.pipeline.digest import code_digest, fingerprint, source_file
from neuropriors.replication.pipeline.origins import Origins
from neuropriors.replication.pipeline.progress import Progress


@contextmanager
def one_message():
    """End on bad input with its message alone: Snakemake would add a traceback."""
    try:
        yield
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


@one_message()
def choose(options, name, kind):
    require(name, options, kind)
    return options[name]


@cache
@one_message()
def points_of(preset):
    """Each experiment's settings at a preset, and at every point of its sweeps."""
    points = sweeps.Points(CONFIG, choose(PRESETS, preset, "preset"))
    CONFIG.limit_jobs(points.built)
    return points


@one_message()
def review(dag):
    internals.rerun_stale(dag)
    internals.run_first(dag, expand("results/{preset}/{file}", preset=PRESETS, file=costs.FIRST))


gc.set_threshold(200_000)  # by default, planning is slowed by walking the same objects again
if workflow.is_main_process:
    signal.signal(signal.SIGINT, ending.interrupted)
    internals.when_planned(review)
internals.share_options(workflow)
PROGRESS = Progress(workflow.output_settings)

with one_message():
    SHIPPED = yaml.safe_load(Path(workflow.basedir, "config.yaml").read_bytes())
    CONFIG, PRESETS = load(config, SHIPPED)
    for folder in map(Path, [".snakemake", f"results/{CONFIG.preset}"]):
        if not os.access(there := next(filter(Path.exists, [folder, *folder.parents])), os.W_OK):
            raise InputError(f"{there.absolute()} is read-only. Pass --directory another folder.")
points_of(CONFIG.preset)
if CONFIG.data_dir != SHIPPED["data_dir"] and not CONFIG.data_folder.is_dir():
    logger.warning(f"data_dir {CONFIG.data_dir!r} does not exist, so it has no recordings.")

# Jobs find this interpreter even where its virtual environment is not activated.
os.environ.update(PATH=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]))
ENVIRONMENT = os.path.join(workflow.basedir, "envs", "environment.yaml")
MANIFESTS = {name: catalogue.manifest(name) for name in CONFIG.experiments}
TABLES = {f"{n}/{t}": a for n, m in MANIFESTS.items() for a in m.analyses for t in a.tables}
PANELS = {
    f"{p.paper}/{p.id}": [(n, p)] for f in catalogue.figures(MANIFESTS).values() for n, p in f
}
FIGURES = {"/".join(key): mosaic for key, mosaic in catalogue.figures(CONFIG.chosen).items()}
PRIORITIES = {name: costs.priorities(preset) for name, preset in PRESETS.items()}
ORIGINS = {name: Origins(config, SHIPPED, preset) for name, preset in PRESETS.items()}
WITH_CLAIMS = [name for name in CONFIG.chosen if MANIFESTS[name].claim_tables]
CHOSEN_TABLES = [name for name in TABLES if name.split("/")[0] in CONFIG.chosen]
DRAWN = [f"panels/{p.paper}/{p.id}" for mosaic in FIGURES.values() for _, p in mosaic]
DRAWN += [f"figures/{name}" for name in FIGURES]
DRAWINGS = expand("{stem}.{suffix}", stem=DRAWN, suffix=["png", "pdf"])
# Its content is on record in the report, so its date, which a checkout sets, need not count.
PUBLISHED = [ancient(str(p)) for p in Path(workflow.basedir).glob("docs/results/claims.tsv")]


# Any one segment matches, so that a misspelt name can be answered with the nearest one.
wildcard_constraints:
    **dict.fromkeys("preset experiment group seeds paper panel figure sweep table".split(), "[^/]+"),
    point=sweeps.POINT,


def everything(wildcards):
    files = ["report.html", *DRAWINGS, *sweeps.targets(CONFIG)]
    return [f"results/{CONFIG.preset}/{file}" for file in files]


@one_message()
def settings_of(wildcards):
    return points_of(wildcards.preset).settings(wildcards.point, wildcards.experiment)


def users_tables(wildcards):
    """The files that an experiment's data settings name."""
    return [value for _, value in settings_of(wildcards).data if isinstance(value, Path)]


def data_file(wildcards):
    settings_of(wildcards)
    if not source_file(catalogue.module(wildcards.experiment, "data")):
        return []
    point = points_of(wildcards.preset).of_data(wildcards.point, wildcards.experiment)
    return f"results/{{preset}}{point}/data/{{experiment}}/data.npz"


def shard_files(analysis, wildcards):
    """The shards of the groups that an analysis reads."""
    shards = points_of(wildcards.preset).of_shards(wildcards.point, wildcards.experiment)
    return [
        f"results/{{preset}}{point}/models/{{experiment}}/{shard}.npz"
        for shard, point in shards.items()
        if any(fnmatchcase(shard, f"{group}/*") for group in analysis.groups)
    ]


def recordings(analysis):
    return sorted({path for pattern in analysis.files for path in CONFIG.data_folder.glob(pattern)})


def table_files(wildcards, experiment, tables):
    choose(PRESETS, wildcards.preset, "preset")
    return [f"results/{wildcards.preset}/{catalogue.table_path(experiment, t)}" for t in tables]


def mosaic_of(wildcards):
    """The panels of a panel's or a figure's job, each with its experiment."""
    kind, mosaics = ("panel", PANELS) if wildcards.get("panel") else ("figure", FIGURES)
    return choose(mosaics, f"{wildcards.paper}/{wildcards.get(kind)}", kind)


def drawn_tables(wildcards):
    return [t for name, p in mosaic_of(wildcards) for t in table_files(wildcards, name, p.tables)]


def panel_files(wildcards):
    drawn = [f"results/{{preset}}/panels/{p.paper}/{p.id}" for _, p in mosaic_of(wildcards)]
    return [f"{stem}.{suffix}" for stem in drawn for suffix in ("png", "pdf")]


def caption(wildcards, output):
    return " ".join(f"{p.id}: {p.title}. {p.caption}" for _, p in mosaic_of(wildcards))


def claim_tables(wildcards):
    manifest = choose(MANIFESTS, wildcards.experiment, "experiment")
    return table_files(wildcards, wildcards.experiment, manifest.claim_tables)


def gpu_shards():
    """A pattern for what follows results/ in the path of a shard that trains on a GPU."""
    patterns = ["(?!)"]  # matches nothing
    for preset in PRESETS.values():
        for name, settings in preset.experiments.items():
            if (CONFIG.device or getattr(settings, "device", "cpu")) != "cpu":
                cpu = [f"(?!{g}/)".replace("*", ".*") for g in MANIFESTS[name].resources.cpu_groups]
                patterns.append(f"{preset.name}{sweeps.POINT}/models/{name}/{''.join(cpu)}")
    return "|".join(patterns)


ON_GPU, ON_CPU = f"(?={gpu_shards()})[^/]+", f"(?!{gpu_shards()})[^/]+"


def launcher(wildcards, output):
    return shlex.join(["python", "-P", launch.__file__])


def device(wildcards, output):
    """Slurm shows a job only the GPU that it was given, whatever its number on the node."""
    return "cuda" if workflow.remote_exec else CONFIG.device or settings_of(wildcards).device


def memory(wildcards, attempt):
    """With room for the two Snakemake processes in a Slurm job. Each retry asks for double."""
    return (MANIFESTS[wildcards.experiment].resources.mem_mb + 400) * 2 ** (attempt - 1)


def minutes(wildcards, attempt):
    return MANIFESTS[wildcards.experiment].resources.minutes * 2 ** (attempt - 1)


def cheap_first(wildcards):
    return PRIORITIES[wildcards.preset][wildcards.experiment]
