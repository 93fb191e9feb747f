"""What each job is expected to cost. That orders the jobs and weights the progress bar."""

import csv
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from neuropriors.replication.pipeline.config import Preset

# Rough seconds of the jobs that take long. `python -m publish.costs` renews them from a run.
MEASURED = Path(__file__).with_name("costs.tsv")
START_S, SEED_S = 3, 10  # any job's imports; one seed of a group that was never measured
FIRST = "figures/range/fig1.png", "panels/range/fig2b.png"  # what a newcomer waits for
AT_ONCE = 1000  # a priority above every experiment's


@cache
def measured(lineage: tuple[str, ...]) -> dict[str, float]:
    """Seconds by measure/EXPERIMENT/ANALYSIS, and for one seed by train/EXPERIMENT/GROUP."""
    with MEASURED.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    column = "quick" if "quick" in lineage else "paper"
    return {row["job"]: float(row[column]) for row in rows if row[column]}


def seconds(name: str, seeds: int, preset: Preset) -> float:
    """The cost of a job, named as in `measured`."""
    if not preset.decides_claims:
        return START_S
    unknown = SEED_S if name.startswith("train/") else 0
    return START_S + seeds * measured(preset.lineage).get(name, unknown)


def of_job(job: Any, presets: Mapping[str, Preset]) -> float:
    """The cost of one of Snakemake's jobs."""
    wildcards = job.wildcards_dict
    if "experiment" not in wildcards:
        return START_S
    name, seeds = job_name(job.log[0].rpartition("/logs/")[2].removesuffix(".log"))
    return seconds(name, seeds, presets[wildcards["preset"]])


def job_name(stem: str) -> tuple[str, int]:
    """A job's name and its number of seeds, from its path below logs/ or usage/.

    >>> job_name("train/qlae/corner-1/seeds-2-5"), job_name("measure/qlae/scores")
    (('train/qlae/corner-1', 4), ('measure/qlae/scores', 1))
    """
    name, _, block = stem.partition("/seeds-")
    first, last = map(int, (block or "0-0").split("-"))
    return name, last - first + 1


def of_experiment(experiment: str, preset: Preset) -> float:
    settings = preset.experiments[experiment]
    groups = [f"train/{experiment}/{group}" for group in getattr(settings, "groups", dict)()]
    analyses = [name for name in measured(preset.lineage) if f"measure/{experiment}/" in name]
    training = sum(seconds(group, getattr(settings, "seeds", 0), preset) for group in groups)
    return training + sum(seconds(analysis, 1, preset) for analysis in analyses)


def priorities(preset: Preset) -> dict[str, int]:
    """Each experiment's priority: the cheapest has the highest."""
    order = sorted(preset.experiments, key=lambda name: -of_experiment(name, preset))
    return {name: rank for rank, name in enumerate(order, 1)}
