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
from neuropriors.replication.core.manifest import Panel
from neuropriors.replication.core.settings import Slice
from neuropriors.replication.pipeline import catalogue, origins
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
    inputs: dict[str, Made] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)  # that it reads, and no job makes
    kept: bool = False  # its stored output is used as it is; see `keep_models`
    modules: Iterable[str] = ()  # that it runs, beside the stage's own and its argument `module`

    @property
    def made(self) -> Made:
        return dict.fromkeys(self.outputs, self)

    @cached_property
    def needs(self) -> set["Job"]:
        return {job for made in self.inputs.values() for job in made.values()}

    @cached_property
    def spec(self) -> Spec:
        """All that decides the outputs. Libraries, paths, devices and resources are not in it."""
        modules = STAGES[self.stage], self.arguments.get("module", ""), *self.modules
        spec = {
            "stage": self.stage,
            "arguments": self.arguments,
            "code": code_digest(*modules),
            "upstream": upstream((job.spec for job in self.needs), self.files),
        }
        spec = json.loads(json.dumps(spec, sort_keys=True))
        return kept_spec(self.outputs[0], spec) if self.kept else spec

    @property
    def unmatched(self) -> set[str]:
        """The settings that only the config has, or only the release that made a kept output."""
        return settings_in(self.spec["arguments"]).keys() ^ settings_in(self.arguments).keys()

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


def kept_spec(path: str, asked: Spec) -> Spec:
    """The spec of stored data or models, if only its code differs from the one `asked` for."""
    spec = provenance(Path(path))["spec"]
    then, now = (dict(origins.leaves(each["arguments"]["settings"])) for each in (spec, asked))
    if changed := [name for name in then if name in now and now[name] != then[name]]:
        fault = f"{changed[0]} = {then[changed[0]]}, but the config has {now[changed[0]]}"
    elif spec["upstream"] != asked["upstream"]:
        fault = "other data than this run's"
    else:
        return spec
    raise InputError(
        f"{path} was made with {fault}. Keep the data that made it and pass its config with "
        "--configfile, or leave its experiment out of keep_models to train it again."
    )


def settings_in(arguments: dict[str, Any]) -> origins.Settings:
    return {name: v for name, v in origins.leaves(arguments.get("settings", {})) if v is not None}


def caveat(plan: Plan, tables: Made, panel: Panel = catalogue.READINGS) -> str:
    """What a picture of these tables says on its face, if their settings are not the papers'."""
    kept = {each for job in tables.values() for each in job.lineage() if each.kept}
    if names := sorted({name for job in kept for name in job.unmatched}):
        return f"{plan.preset.name} preset, with kept models that differ in {', '.join(names)}"
    return origins.caveat(plan, panel)


def call(experiment: str, file: str, function: str, settings: Slice) -> dict[str, Any]:
    """The arguments of a job that calls an experiment's function with its slice of the settings."""
    module = module_in(experiment, file)
    return {"module": module, "function": function, "settings": settings.model_dump(mode="json")}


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
    file, function = catalogue.manifest(experiment).data
    arguments = call(experiment, "supplied" if files else file, function, settings)
    return Job("data", [path], arguments, files=files, kept=plan.keeps(experiment, path))


def data_of(plan: Plan, point: str, experiment: str) -> Made:
    point = plan.of_data(point, experiment)
    has_data = source_file(catalogue.module(experiment, catalogue.manifest(experiment).data[0]))
    return data(plan, point, experiment).made if has_data else {}


@cache
def train(plan: Plan, point: str, experiment: str, group: str, seeds: str) -> Job:
    settings, span = plan.shard(point, experiment, f"{group}/{seeds}")
    shard = {"group": group, "seeds": [span.start, span.stop]}
    path = f"{plan.folder}{point}/models/{experiment}/{group}/{seeds}.npz"
    arguments = call(experiment, "train", "train", settings) | shard
    inputs = {"data": data_of(plan, point, experiment)}
    return Job("train", [path], arguments, inputs, kept=plan.keeps(experiment, path))


@cache
def measure(plan: Plan, point: str, experiment: str, name: str) -> Job:
    analysis = catalogue.manifest(experiment).analyses[name]
    models: Made = {}
    for shard, holder in plan.of_shards(point, experiment).items():
        if any(fnmatchcase(shard, f"{group}/*") for group in analysis.groups):
            models |= train(plan, holder, experiment, *shard.split("/")).made
    paths = [f"{plan.folder}{point}/tables/{experiment}/{t}.parquet" for t in analysis.tables]
    arguments = call(experiment, analysis.module, name, plan.settings(point, experiment).measure)
    arguments["skips"] = analysis.skips
    inputs = {"data": data_of(plan, point, experiment), "models": models}
    return Job("measure", paths, arguments, inputs, plan.config.found(analysis.files))


def tables_of(plan: Plan, experiment: str, names: Iterable[str], point: str = "") -> Made:
    """Tables by name, as `catalogue.table_path` takes them."""
    made = {}
    for name in names:
        path = f"{plan.folder}{point}/{catalogue.table_path(experiment, name)}"
        if experiment:
            owner, table = Path(path).parent.name, Path(path).stem
            analysis = chosen_from(catalogue.tables(owner), table, "table", f" in {owner}")
            made[path] = measure(plan, point, owner, analysis)
        else:
            made[path] = claims(plan)
    return made


def drawing(plan: Plan, stem: str) -> list[str]:
    return [f"{plan.folder}/{stem}.png", f"{plan.folder}/{stem}.pdf"]


@cache
def shown(plan: Plan) -> list[Panel]:
    """The panels of this run, less those that would show nothing for want of a user's files."""
    panels = catalogue.panels(plan.config.chosen)
    return [panel for panel in panels if not panel.files or plan.config.found(panel.files)]


@cache
def panel(plan: Plan, paper: str, panel: str) -> Job:
    panels = {each.path: each for each in catalogue.panels(plan.config.experiments)}
    stated = chosen_from(panels, f"{paper}/{panel}", "panel")
    tables = tables_of(plan, stated.experiment, stated.tables)
    arguments = {
        "module": catalogue.module(stated.experiment, stated.module),
        "function": panel,
        "heading": f"{stated.letter}   {stated.title}".strip(),
        "size": stated.size,
        "caveat": caveat(plan, tables, stated),
    }
    return Job("panel", drawing(plan, f"panels/{stated.path}"), arguments, {"tables": tables})


@cache
def figure(plan: Plan, paper: str, figure: str) -> Job:
    stated = chosen_from(catalogue.figures(shown(plan)), f"{paper}/{figure}", "figure")
    panels = together(panel(plan, paper, each.id).made for each in stated)
    outputs = drawing(plan, f"figures/{paper}/{figure}")
    return Job("figure", outputs, {"layout": catalogue.layout(stated)}, {"panels": panels})


@cache
def verdicts(plan: Plan, experiment: str) -> Job:
    plan.settings("", experiment)  # which refuses an unknown one
    module, names = module_in(experiment, "claims"), catalogue.manifest(experiment).claim_tables
    outputs = [f"{plan.folder}/{folder}/{experiment}.parquet" for folder in FINDINGS]
    arguments = {"module": module, "names": names, "decide": plan.preset.decides_claims}
    return Job("verdicts", outputs, arguments, {"tables": tables_of(plan, experiment, names)})


@cache
def claims(plan: Plan) -> Job:
    judged = [verdicts(plan, n) for n in plan.config.chosen if catalogue.manifest(n).claim_tables]
    outputs = [f"{plan.folder}/{name}.parquet" for name in GATHERED]
    return Job("claims", outputs, {}, {"tables": together(job.made for job in judged)})


@cache
def report(plan: Plan) -> Job:
    chosen = plan.config.chosen
    tables = together(tables_of(plan, name, catalogue.tables(name)) for name in chosen)
    figures = [figure(plan, *path.split("/")) for path in catalogue.figures(shown(plan))]
    drawn = together(job.inputs["panels"] | job.made for job in figures)
    files = sorted(Path(__file__).parent.glob("stages/report/*.*"))
    texts = [path.read_text("utf-8") for path in files if path.suffix != ".py"]
    arguments = {
        "caveat": caveat(plan, tables),
        "experiments": chosen,
        "origins": {each.id: origins.origin(plan, each) for each in shown(plan)},
        "summaries": {name: import_module(PACKAGES[name]).__doc__ for name in chosen},
        "templates": fingerprint(texts),
    }
    modules = [catalogue.module(name, part) for name in chosen for part in ("MANIFEST", "claims")]
    inputs = {"tables": claims(plan).made | tables, "figures": drawn}
    page = f"{plan.folder}/report.html"
    return Job("report", [page], arguments, inputs, plan.published, modules=modules)


@cache
def stack(plan: Plan, sweep: str, table: str) -> Job:
    points = chosen_from(plan.sweeps, sweep, "sweep")
    experiment = plan.config.sweeps[sweep].experiment
    tables = together(tables_of(plan, experiment, (table,), point.path()) for point in points)
    arguments = {"values": [point.cells for point in points]}
    path = f"{plan.folder}/sweeps/{sweep}/{table}.parquet"
    return Job("stack", [path], arguments, {"tables": tables})


@cache
def sweep(plan: Plan, sweep: str) -> Job:
    stated = chosen_from(plan.config.sweeps, sweep, "sweep")
    if not (score := catalogue.manifest(stated.experiment).score):
        raise InputError(f"{stated.experiment}'s manifest names no main score to draw.")
    tables = stack(plan, sweep, score.table).made
    arguments = {
        "score": asdict(score),
        "varied": list(stated.vary),
        "heading": f"{stated.experiment}: {sweep}",
        "caveat": caveat(plan, tables),
    }
    return Job("sweep", drawing(plan, f"sweeps/{sweep}"), arguments, {"tables": tables})


def swept(plan: Plan) -> list[str]:
    """Each sweep's tables and figure."""
    targets = []
    for name, stated in plan.config.sweeps.items():
        targets += [stack(plan, name, t).outputs[0] for t in catalogue.tables(stated.experiment)]
        targets += sweep(plan, name).outputs if catalogue.manifest(stated.experiment).score else []
    return targets


def together(parts: Iterable[Made]) -> Made:
    return {path: job for made in parts for path, job in made.items()}
