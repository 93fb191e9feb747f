"""The points of a sweep: one experiment's settings at each combination of the varied values.

A point's results lie in results/PRESET/sweeps/NAME/SETTING=VALUE/, laid out as a preset's are.
Data and shards that a point has in common with the preset, or with other points, are made once.
"""

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import reduce
from itertools import product
from typing import Any

from neuropriors.errors import InputError
from neuropriors.replication.core.manifest import Score
from neuropriors.replication.core.settings import Experiment, TrainedExperiment
from neuropriors.replication.pipeline.catalogue import manifest
from neuropriors.replication.pipeline.config import Config, Preset, merged, require, resolve
from neuropriors.replication.pipeline.digest import fingerprint

MOST_POINTS = 1_000
POINT = r"(?:/sweeps/[^/]+(?:/[^/=]+=[^/]+)+)?"  # what stands between a preset and its results


@dataclass(frozen=True)
class Point:
    sweep: str
    values: dict[str, Any]  # by the dotted name of each varied setting
    settings: Experiment

    def path(self, keep: Callable[[str], bool] = bool) -> str:
        """The point's folder, named after the varied settings to `keep`."""
        folders = [
            f"/{name}={slug(self.values[name])}" for name in sorted(self.values) if keep(name)
        ]
        return f"/sweeps/{self.sweep}{''.join(folders)}" if folders else ""


def decides_data(name: str) -> bool:
    return name.split(".")[0] == "data"


def decides_runs(name: str) -> bool:
    return name.split(".")[0] != "measure"


class Points:
    """The settings behind each path of a preset. The empty point is the preset itself."""

    def __init__(self, config: Config, preset: Preset) -> None:
        self.config, self.preset = config, preset
        self.sweeps = {name: list(points(name, config, preset)) for name in config.sweeps}
        self.by_path = {
            point.path(keep): point
            for keep in (decides_data, decides_runs, bool)
            for sweep in self.sweeps.values()
            for point in sweep
        }

    @property
    def built(self) -> list[Experiment]:
        """The settings of all that the default target trains."""
        swept = [point.settings for sweep in self.sweeps.values() for point in sweep]
        return [self.preset.experiments[name] for name in self.config.chosen] + swept

    def settings(self, point: str, experiment: str) -> Experiment:
        require(experiment, self.preset.experiments, "experiment")
        if not point:
            return self.preset.experiments[experiment]
        require(point, self.by_path, "point")
        swept = self.config.sweeps[self.by_path[point].sweep].experiment
        require(experiment, [swept], "experiment", f" in {point}")
        return self.by_path[point].settings

    def of_data(self, point: str, experiment: str) -> str:
        """The point that holds this one's data."""
        same = self.settings(point, experiment).data == self.settings("", experiment).data
        return "" if same else self.by_path[point].path(decides_data)

    def of_shards(self, point: str, experiment: str) -> dict[str, str]:
        """Each shard of this point, with the point that holds it."""
        own, usual = self.settings(point, experiment), self.settings("", experiment)
        if not (point and isinstance(own, TrainedExperiment)):
            return dict.fromkeys(self.config.shards(own), "")
        assert isinstance(usual, TrainedExperiment)
        shared = self.config.shards(usual) if own.data == usual.data else {}
        same = {group for group, seen in own.groups().items() if seen == usual.groups().get(group)}
        folder = self.by_path[point].path(decides_runs)
        return {
            shard: "" if shard in shared and shard.split("/")[0] in same else folder
            for shard in self.config.shards(own)
        }

    def experiment(self, sweep: str) -> str:
        require(sweep, self.sweeps, "sweep")
        return self.config.sweeps[sweep].experiment

    def tables(self, sweep: str, table: str) -> list[str]:
        """The path of one table at each point."""
        experiment = self.experiment(sweep)
        require(table, table_names(experiment), "table", f" in {experiment}")
        folders = [f"results/{self.preset.name}{point.path()}" for point in self.sweeps[sweep]]
        return [f"{folder}/tables/{experiment}/{table}.parquet" for folder in folders]

    def values(self, sweep: str) -> list[dict[str, Any]]:
        """The cells of the varied settings' columns, at each point."""
        return [
            {name: value if is_scalar(value) else json.dumps(value) for name, value in row.items()}
            for row in (point.values for point in self.sweeps[sweep])
        ]

    def score(self, sweep: str) -> Score:
        if not (score := manifest(experiment := self.experiment(sweep)).score):
            raise InputError(f"{experiment}'s manifest names no main score, so it has no figure.")
        return score

    def score_table(self, sweep: str) -> str:
        return f"results/{self.preset.name}/sweeps/{sweep}/{self.score(sweep).table}.parquet"

    def figure(self, sweep: str) -> dict[str, Any]:
        """The arguments of the stage that draws the sweep."""
        varied, title = list(self.config.sweeps[sweep].vary), f"{self.experiment(sweep)}: {sweep}"
        drawing = {"varied": varied, "title": title, "caveat": self.preset.caveat}
        return drawing | {"score": asdict(self.score(sweep))}


def points(name: str, config: Config, preset: Preset) -> Iterator[Point]:
    """Every combination of a sweep's values. Raises InputError for the first that is invalid."""
    sweep, where = config.sweeps[name], f"sweeps.{name}"
    require(sweep.experiment, config.experiments, "experiment", f" for {where}")
    if (count := math.prod(map(len, sweep.vary.values()))) > MOST_POINTS:
        raise InputError(f"{where} has {count:,} points, and the limit is {MOST_POINTS:,}.")
    if placing := {"device", "seeds_per_job"} & set(sweep.vary):
        raise InputError(f"{where} varies {placing.pop()}, which only says where runs are trained.")
    seen = set()
    for values in product(*sweep.vary.values()):
        overlay: Any = reduce(merged, map(nested, sweep.vary, values), {})
        section = config.experiments[sweep.experiment] | {where: overlay}
        settings = resolve(sweep.experiment, section, (*preset.lineage, where), where)
        valid = settings.model_dump(mode="json")
        point = Point(name, {key: look_up(valid, key) for key in sweep.vary}, settings)
        if point.path() in seen:
            raise InputError(f"{where} has {point.values} twice. List each value once.")
        seen.add(point.path())
        yield point


def targets(config: Config) -> Iterator[str]:
    """Each sweep's tables and figure, below results/PRESET/."""
    for name, sweep in config.sweeps.items():
        yield from (f"sweeps/{name}/{table}.parquet" for table in table_names(sweep.experiment))
        if manifest(sweep.experiment).score:
            yield from (f"sweeps/{name}.png", f"sweeps/{name}.pdf")


def table_names(experiment: str) -> list[str]:
    return [table for analysis in manifest(experiment).analyses for table in analysis.tables]


def nested(name: str, value: Any) -> Any:
    """
    >>> nested("train.lr", 0.1)
    {'train': {'lr': 0.1}}
    """
    return reduce(lambda inner, key: {key: inner}, reversed(name.split(".")), value)


def look_up(settings: Any, name: str) -> Any:
    return reduce(lambda outer, key: outer[key], name.split("."), settings)


def is_scalar(value: Any) -> bool:
    return not isinstance(value, list | dict)


def slug(value: Any) -> str:
    """A value as it may stand in a path: commas break Slurm's jobs, and case may not be kept.

    >>> slug(1e-05), slug("mnist"), slug([0.5, 0.8])
    ('1e-05', 'mnist', '0.5_0.8-b65eae06')
    """
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    plain = "_".join(re.findall(r"[a-z0-9.-]+", text.lower()))[:40]
    return text if plain == text and text else f"{plain}-{fingerprint([text])[:8]}"
