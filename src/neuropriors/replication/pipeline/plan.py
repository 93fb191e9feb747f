"""Every job of a preset, worked out from the config and the manifests."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from neuropriors.errors import InputError, did_you_mean
from neuropriors.replication.core.manifest import Analysis
from neuropriors.replication.core.settings import NAME, Slice, TrainedExperiment
from neuropriors.replication.pipeline import catalogue, paths
from neuropriors.replication.pipeline.config import Config, Preset, load, package, require
from neuropriors.replication.pipeline.digest import source_file
from neuropriors.replication.pipeline.job import Job, checksum

TEMPLATE = Path(__file__).parent / "stages" / "report.html.jinja"


class Plan:
    """What the Snakefile asks: which job makes a path, and what the default target is."""

    def __init__(self, raw: Mapping[str, Any], shipped: Mapping[str, Any] | None = None) -> None:
        self.config, self.presets = load(raw, shipped)
        self._plans: dict[str, PresetPlan] = {}

    def of(self, preset: str) -> "PresetPlan":
        require(preset, self.presets, "preset")
        if preset not in self._plans:
            self._plans[preset] = PresetPlan(self.config, self.presets[preset])
        return self._plans[preset]

    def job(self, path: str) -> Job:
        """The job that makes `path`, which starts with results/PRESET/."""
        jobs = self.of(Path(path).parts[1]).jobs
        if path not in jobs:
            raise InputError(f"There is no target {path!r}. {did_you_mean(path, jobs)}")
        return jobs[path]


class PresetPlan:
    """The job behind each output of a preset, and its default `targets`."""

    def __init__(self, config: Config, preset: Preset) -> None:
        self.config, self.preset = config, preset
        self.jobs: dict[str, Job] = {}
        self.targets = self.paths(paths.REPORT)  # which needs every table and the claims
        for name in preset.experiments:
            data = self.add_data(name)
            shards = dict(self.add_training(name, data))
            for analysis in catalogue.manifest(name).analyses:
                self.add_analysis(name, analysis, data, shards)
            for panel in catalogue.manifest(name).panels:
                files = paths.PANEL_PNG, paths.PANEL_PDF
                outputs = self.paths(*files, paper=panel.paper, panel=panel.id)
                self.add_drawing(outputs, [(name, panel)])
                if name in config.chosen:
                    self.targets += outputs
        verdicts = [path for name in config.chosen for path in self.add_verdicts(name)]
        figures = []
        for (paper, figure), mosaic in catalogue.figures(config.chosen).items():
            outputs = self.paths(paths.FIGURE_PNG, paths.FIGURE_PDF, paper=paper, figure=figure)
            self.add_drawing(outputs, mosaic)
            self.targets += outputs
            figures.append(outputs[0])
        self.add_report(
            self.add("claims", self.paths(paths.CLAIMS, paths.READINGS), {}, verdicts) + figures
        )

    def add(
        self,
        stage: str,
        outputs: list[str],
        arguments: Mapping[str, Any],
        inputs: Iterable[str] = (),
        **details: Any,
    ) -> list[str]:
        needs = {path: self.jobs[path] for path in inputs}
        job = Job(stage, tuple(outputs), arguments, needs=needs, **details)
        self.jobs.update(dict.fromkeys(outputs, job))
        return outputs

    def paths(self, *patterns: str, **names: str) -> list[str]:
        return [pattern.format(preset=self.preset.name, **names) for pattern in patterns]

    def tables(self, experiment: str, tables: Iterable[str]) -> list[str]:
        """The paths of tables: the experiment's own, or another's named as EXPERIMENT/TABLE."""
        named = (f"{experiment}/{table}".split("/")[-2:] for table in tables)
        return [self.paths(paths.TABLE, experiment=owner, table=table)[0] for owner, table in named]

    def add_data(self, name: str) -> list[str]:
        module = f"{package(name)}.data"
        if not source_file(module).is_file():
            return []
        arguments = call(module, "make", self.preset.experiments[name].data)
        return self.add(
            "data", self.paths(paths.DATA, experiment=name), arguments, modules=(module,)
        )

    def add_training(self, name: str, data: list[str]) -> Iterator[tuple[str, str]]:
        """Yields the path and the group of each shard."""
        settings, module = self.preset.experiments[name], f"{package(name)}.train"
        if not isinstance(settings, TrainedExperiment):
            return
        limits = settings.seeds, settings.seeds_per_job, self.config.seeds_per_job
        size = min(limit for limit in limits if limit)
        for group, group_settings in settings.groups().items():
            if not re.fullmatch(NAME, group):
                raise InputError(f"In {name}, {group!r} may hold only a-z, 0-9, _ and -.")
            for first in range(0, settings.seeds, size):
                stop = min(first + size, settings.seeds)
                seeds = f"seeds-{first}-{stop - 1}"
                (path,) = self.add(
                    "train",
                    self.paths(paths.MODELS, experiment=name, group=group, seeds=seeds),
                    call(module, "train", group_settings)
                    | {"group": group, "seeds": [first, stop]},
                    data,
                    modules=(module,),
                    device=self.config.device or settings.device,
                    resources=catalogue.manifest(name).resources,
                )
                yield path, group

    def add_analysis(
        self, name: str, analysis: Analysis, data: list[str], shards: Mapping[str, str]
    ) -> None:
        module = f"{package(name)}.{analysis.module}"
        models = [
            path
            for path, group in shards.items()
            if any(fnmatchcase(group, pattern) for pattern in analysis.groups)
        ]
        folder = self.config.data_folder
        self.add(
            "measure",
            self.tables(name, analysis.tables),
            call(module, analysis.name, self.preset.experiments[name].measure)
            | {"data": len(data), "models": len(models), "takes_files": bool(analysis.files)},
            data + models,
            modules=(module,),
            files=tuple(
                sorted({path for pattern in analysis.files for path in folder.glob(pattern)})
            ),
            resources=catalogue.manifest(name).resources,
        )

    def add_verdicts(self, name: str) -> list[str]:
        manifest, module = catalogue.manifest(name), f"{package(name)}.claims"
        if not manifest.claim_tables:
            return []
        arguments = {
            "module": module,
            "names": manifest.claim_tables,
            "decide": self.preset.decides_claims,
        }
        outputs = self.paths(paths.VERDICTS, paths.OWN_READINGS, experiment=name)
        tables = self.tables(name, manifest.claim_tables)
        return self.add("verdicts", outputs, arguments, tables, modules=(module,))

    def add_drawing(self, outputs: list[str], mosaic: catalogue.Mosaic) -> None:
        panels: list[dict[str, Any]] = [
            {
                "module": f"{package(name)}.{panel.module}",
                "function": panel.id,
                "letter": panel.id.removeprefix(panel.figure),
                "title": panel.title,
                "size": panel.size,
                "tables": self.tables(name, panel.tables),
            }
            for name, panel in mosaic
        ]
        self.add(
            "draw",
            outputs,
            {"panels": panels, "caveat": self.preset.caveat},
            [table for panel in panels for table in panel["tables"]],
            modules=tuple(panel["module"] for panel in panels),
            caption=" ".join(f"{panel.id}: {panel.title}. {panel.caption}" for _, panel in mosaic),
        )

    def add_report(self, inputs: list[str]) -> None:
        names = self.config.chosen
        tables = [
            path
            for name in names
            for analysis in catalogue.manifest(name).analyses
            for path in self.tables(name, analysis.tables)
        ]
        arguments = {
            "preset": self.preset.name,
            "caveat": self.preset.caveat,
            "experiments": names,
            "template": checksum(TEMPLATE),
        }
        manifests = tuple(f"{package(name)}.manifest" for name in names)
        self.add("report", self.paths(paths.REPORT), arguments, inputs + tables, modules=manifests)


def call(module: str, function: str, settings: Slice) -> dict[str, Any]:
    """The arguments that name an experiment's function and its slice of the settings."""
    return {"module": module, "function": function, "settings": settings.model_dump(mode="json")}
