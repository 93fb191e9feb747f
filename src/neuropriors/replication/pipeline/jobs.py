"""Each rule's job: what it reads, and the spec that decides whether it must run again.

The function of each stage takes a preset's plan and the rule's other wildcards.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatchcase
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from neuropriors.errors import InputError
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.catalogue import leaves
from neuropriors.replication.pipeline.config import PACKAGES, chosen_from
from neuropriors.replication.pipeline.digest import code_digest, source_file
from neuropriors.replication.pipeline.stages import STAGES
from neuropriors.replication.pipeline.stored import Spec, fingerprint, provenance, upstream
from neuropriors.replication.pipeline.sweeps import Plan

Made = dict[str, "Job"]  # some files, each with the job that makes it
FINDINGS = "verdicts", "readings", "values"  # the folders of each experiment's claims
GATHERED = "claims", "readings", "values"  # and the tables that gather them


@dataclass(frozen=True, eq=False)
class Job:
    stage: str
    outputs: list[str]
    arguments: dict[str, Any]  # of the stage's function
    modules: list[str] = field(default_factory=list)  # that it runs, beside the stage's own
    inputs: dict[str, Made] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)  # that it reads, and no job makes
    kept: bool = False  # its stored output is used as it is; see `keep_models`

    @property
    def made(self) -> Made:
        return dict.fromkeys(self.outputs, self)

    @cached_property
    def needs(self) -> set["Job"]:
        return {job for made in self.inputs.values() for job in made.values()}

    @cached_property
    def spec(self) -> Spec:
        """All that decides the outputs. Libraries, paths, devices and resources are not in it."""
        if self.kept:
            return kept_spec(self.outputs[0], self.arguments["settings"])
        spec = {
            "stage": self.stage,
            "arguments": self.arguments,
            "code": code_digest(STAGES[self.stage], *self.modules),
            "upstream": upstream((job.spec for job in self.needs), self.files),
        }
        return json.loads(json.dumps(spec, sort_keys=True))

    def spec_file(self) -> tuple[Path, bool]:
        """Write the spec for the job to read, and say if an output records another.

        Snakemake reruns a job if an input is newer than an output and has another checksum than
        last time. So for stale outputs the file is written afresh, with the time in it.
        A damaged or newer output raises InputError here, before Snakemake can delete it.
        """
        outputs = [path for path in map(Path, self.outputs) if path.exists()]
        stored = [provenance(path)["spec"] for path in outputs]
        stale = any(spec not in (None, self.spec) for spec in stored)
        # In a folder of its own, since Snakemake lists a folder once and misses later files.
        path = Path(".snakemake/specs", fingerprint([json.dumps(self.spec)]), f"{self.stage}.json")
        if stale or not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            now = max([time.time(), *(output.stat().st_mtime + 0.01 for output in outputs)])
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps({"spec": self.spec, "written": now}, indent=2))
            os.utime(draft, (now, now))
            draft.replace(path)
        return path, stale

    def lineage(self) -> Iterator["Job"]:
        """This job, and all that it waits for."""
        yield self
        for job in self.needs:
            yield from job.lineage()


def kept_spec(path: str, settings: dict[str, Any]) -> Spec:
    """The spec of stored data or models, provided that their settings are still the config's."""
    spec = provenance(Path(path))["spec"]
    then, now = (dict(leaves(tree)) for tree in (spec["arguments"]["settings"], settings))
    if changed := [name for name in then if now.get(name, then[name]) != then[name]]:
        raise InputError(
            f"{path} was made with {changed[0]} = {then[changed[0]]}, but the config has "
            f"{now[changed[0]]}. Pass the config that made it with --configfile, or leave its "
            "experiment out of keep_models to train it again."
        )
    return spec


def call(experiment: str, file: str, function: str, settings: Slice, **more: Any) -> dict[str, Any]:
    """The fields of a job that calls an experiment's function with its slice of the settings."""
    module = module_in(experiment, file)
    arguments = {
        "module": module,
        "function": function,
        "settings": settings.model_dump(mode="json"),
    }
    return {"arguments": arguments | more, "modules": [module]}


def module_in(experiment: str, file: str) -> str:
    if not source_file(module := catalogue.module(experiment, file)):
        raise InputError(f"There is no such target, because {experiment} has no {file}.py.")
    return module


@cache
def data(plan: Plan, point: str, experiment: str) -> Job:
    """The readers of users' tables enter the digest only of a job that has such a table."""
    settings = plan.settings(point, experiment).data
    files = [value for _, value in settings if isinstance(value, Path)]
    path = f"{plan.folder}{point}/data/{experiment}/data.npz"
    calls = call(experiment, "supplied" if files else "data", "make", settings)
    return Job("data", [path], **calls, files=files, kept=plan.keeps(experiment, path))


def data_of(plan: Plan, point: str, experiment: str) -> Made:
    point = plan.of_data(point, experiment)
    has_data = source_file(catalogue.module(experiment, "data"))
    return data(plan, point, experiment).made if has_data else {}


@cache
def train(plan: Plan, point: str, experiment: str, group: str, seeds: str) -> Job:
    settings = plan.settings(point, experiment)
    span = plan.config.seeds_in(settings, f"{group}/{seeds}")
    assert isinstance(settings, TrainedExperiment)
    shard = {"group": group, "seeds": [span.start, span.stop]}
    path = f"{plan.folder}{point}/models/{experiment}/{group}/{seeds}.npz"
    calls = call(experiment, "train", "train", settings.groups()[group], **shard)
    inputs = {"data": data_of(plan, point, experiment)}
    return Job("train", [path], **calls, inputs=inputs, kept=plan.keeps(experiment, path))


@cache
def measure(plan: Plan, point: str, experiment: str, name: str) -> Job:
    (analysis,) = (each for each in catalogue.manifest(experiment).analyses if each.name == name)
    models: Made = {}
    for shard, holder in plan.of_shards(point, experiment).items():
        if any(fnmatchcase(shard, f"{group}/*") for group in analysis.groups):
            models |= train(plan, holder, experiment, *shard.split("/")).made
    reads = {"skips": analysis.skips}
    return Job(
        "measure",
        [f"{plan.folder}{point}/tables/{experiment}/{table}.parquet" for table in analysis.tables],
        **call(
            experiment, analysis.module, name, plan.settings(point, experiment).measure, **reads
        ),
        inputs={"data": data_of(plan, point, experiment), "models": models},
        files=plan.config.found(analysis.files),
    )


def tables_of(plan: Plan, experiment: str, names: tuple[str, ...], point: str = "") -> Made:
    """Tables by name, as `catalogue.table_path` takes them."""
    made = {}
    for name in names:
        path = f"{plan.folder}{point}/{catalogue.table_path(experiment, name)}"
        if experiment:
            owner, table = Path(path).parent.name, Path(path).stem
            analysis = chosen_from(catalogue.tables(owner), table, "table", f" in {owner}")
            made[path] = measure(plan, point, owner, analysis.name)
        else:
            made[path] = claims(plan)
    return made


def drawing(stem: str) -> list[str]:
    return [f"{stem}.png", f"{stem}.pdf"]


@cache
def panel(plan: Plan, paper: str, panel: str) -> Job:
    every = catalogue.figures(plan.config.experiments).values()
    panels = {f"{p.paper}/{p.id}": (name, p) for mosaic in every for name, p in mosaic}
    experiment, stated = chosen_from(panels, f"{paper}/{panel}", "panel")
    module = catalogue.module(experiment, stated.module)
    arguments = {
        "module": module,
        "function": panel,
        "heading": f"{stated.letter}   {stated.title}".strip(),
        "size": stated.size,
        "caveat": plan.origins.caveat(experiment, stated),
    }
    inputs = {"tables": tables_of(plan, experiment, stated.tables)}
    return Job(
        "panel", drawing(f"{plan.folder}/panels/{paper}/{panel}"), arguments, [module], inputs
    )


@cache
def left_out(plan: Plan) -> list[str]:
    """The panels that would show nothing, for want of a user's files."""
    panels = [panel for name in plan.config.chosen for panel in catalogue.manifest(name).panels]
    return [panel.id for panel in panels if panel.files and not plan.config.found(panel.files)]


@cache
def figure(plan: Plan, paper: str, figure: str) -> Job:
    shown = catalogue.figures(plan.config.chosen, left_out(plan))
    mosaics = {"/".join(key): mosaic for key, mosaic in shown.items()}
    mosaic = chosen_from(mosaics, f"{paper}/{figure}", "figure")
    panels = together(panel(plan, paper, stated.id).made for _, stated in mosaic)
    outputs = drawing(f"{plan.folder}/figures/{paper}/{figure}")
    return Job("figure", outputs, {"layout": catalogue.layout(mosaic)}, inputs={"panels": panels})


@cache
def verdicts(plan: Plan, experiment: str) -> Job:
    plan.settings("", experiment)  # which refuses an unknown one
    module, names = module_in(experiment, "claims"), catalogue.manifest(experiment).claim_tables
    return Job(
        "verdicts",
        [f"{plan.folder}/{folder}/{experiment}.parquet" for folder in FINDINGS],
        {"module": module, "names": names, "decide": plan.preset.decides_claims},
        [module],
        {"tables": tables_of(plan, experiment, names)},
    )


@cache
def claims(plan: Plan) -> Job:
    judged = [verdicts(plan, n) for n in plan.config.chosen if catalogue.manifest(n).claim_tables]
    inputs = {kind: {job.outputs[at]: job for job in judged} for at, kind in enumerate(FINDINGS)}
    outputs = [f"{plan.folder}/{name}.parquet" for name in GATHERED]
    return Job("claims", outputs, {}, inputs=inputs)


@cache
def report(plan: Plan) -> Job:
    chosen, origins = plan.config.chosen, plan.origins
    tables = together(tables_of(plan, name, tuple(catalogue.tables(name))) for name in chosen)
    figures = [figure(plan, *key) for key in catalogue.figures(chosen, left_out(plan))]
    drawn = together([*(job.inputs["panels"] for job in figures), *(job.made for job in figures)])
    files = sorted((source_file(STAGES["report"]) or Path()).parent.glob("*.*"))
    texts = [path.read_text("utf-8") for path in files if path.suffix != ".py"]
    texts += [import_module(PACKAGES[name]).__doc__ or "" for name in chosen]
    arguments = {
        "preset": plan.preset.name,
        "caveat": plan.preset.caveat,
        "experiments": chosen,
        "left_out": left_out(plan),
        "settings": {name: origins.ours[name] for name in chosen},
        "departures": {name: origins.departures(name) for name in chosen},
        "overlay": origins.overlay(chosen),
        "templates": fingerprint(texts),
    }
    modules = [catalogue.module(name, part) for name in chosen for part in ("MANIFEST", "claims")]
    inputs = {"tables": claims(plan).made | tables, "figures": drawn}
    return Job("report", [f"{plan.folder}/report.html"], arguments, modules, inputs, plan.published)


@cache
def stack(plan: Plan, sweep: str, table: str) -> Job:
    points = chosen_from(plan.sweeps, sweep, "sweep")
    experiment = plan.config.sweeps[sweep].experiment
    tables = together(tables_of(plan, experiment, (table,), point.path()) for point in points)
    arguments = {"values": [point.cells for point in points]}
    path = f"{plan.folder}/sweeps/{sweep}/{table}.parquet"
    return Job("stack", [path], arguments, inputs={"tables": tables})


@cache
def sweep(plan: Plan, sweep: str) -> Job:
    stated = chosen_from(plan.config.sweeps, sweep, "sweep")
    if not (score := catalogue.manifest(stated.experiment).score):
        raise InputError(f"{stated.experiment}'s manifest names no main score to draw.")
    arguments = {
        "score": asdict(score),
        "varied": list(stated.vary),
        "heading": f"{stated.experiment}: {sweep}",
        "caveat": plan.preset.caveat,
    }
    inputs = {"tables": stack(plan, sweep, score.table).made}
    return Job("sweep", drawing(f"{plan.folder}/sweeps/{sweep}"), arguments, inputs=inputs)


def swept(plan: Plan) -> list[str]:
    """Each sweep's tables and figure."""
    targets = []
    for name, stated in plan.config.sweeps.items():
        targets += [stack(plan, name, t).outputs[0] for t in catalogue.tables(stated.experiment)]
        targets += sweep(plan, name).outputs if catalogue.manifest(stated.experiment).score else []
    return targets


def together(parts: Iterable[Made]) -> Made:
    return {path: job for made in parts for path, job in made.items()}
