"""The settings behind each path of a preset: its own, and those at each point of a sweep.

A point is one experiment's settings at one combination of the varied values.
Its results lie in results/PRESET/sweeps/NAME/SETTING=VALUE/, laid out as a preset's are.
Data and shards that a point has in common with the preset, or with other points, are made once.
"""

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, product
from pathlib import Path
from typing import Any

from neuropriors.errors import InputError, did_you_mean
from neuropriors.replication.core.settings import Experiment, Slice, TrainedExperiment
from neuropriors.replication.pipeline.config import (
    SHARD,
    Config,
    Preset,
    groups_of,
    merged,
    require,
    resolve,
)
from neuropriors.replication.pipeline.stored import fingerprint

MOST_POINTS, MOST_JOBS = 1_000, 10_000
PLACING = {"device", "seeds_per_job"}  # these say where runs train, and not what they are
POINT = r"(?:/sweeps/[^/]+(?:/[^/=]+=[^/]+)+)?"  # what stands between a preset and its results


@dataclass(frozen=True)
class Point:
    sweep: str
    values: dict[str, Any]  # by the dotted name of each varied setting
    settings: Experiment

    @property
    def cells(self) -> dict[str, Any]:
        """The values as a table holds them: a list or a mapping as JSON."""
        values = self.values.items()
        return {name: json.dumps(v) if isinstance(v, list | dict) else v for name, v in values}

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


class Plan:
    """One preset and its sweeps. The empty point is the preset itself.

    `shipped` is the config without the user's overlays. `published` are the files of published
    verdicts, which the report sets beside its own.
    """

    def __init__(self, config: Config, preset: Preset, shipped: Any, published: list[Path]) -> None:
        self.config, self.shipped, self.published = config, shipped, published
        self.preset, self.folder = preset, f"results/{preset.name}"
        self.sweeps = {name: list(points(name, config, preset)) for name in config.sweeps}
        swept = [point for sweep in self.sweeps.values() for point in sweep]
        self.by_path = {
            p.path(keep): p for keep in (decides_data, decides_runs, bool) for p in swept
        }
        built = [preset.experiments[name] for name in config.chosen]
        counts = (len(config.shards(each)) for each in built + [p.settings for p in swept])
        if any(count > MOST_JOBS for count in accumulate(counts)):
            raise InputError(
                f"That makes more than {MOST_JOBS:,} training jobs, which is the limit. "
                "Ask for fewer seeds or values, or raise seeds_per_job."
            )

    def keeps(self, experiment: str, path: str) -> bool:
        """Whether stored data or models are to be used as they are, whatever code made them."""
        return (
            bool({"all", experiment} & set(self.config.keep_models or ())) and Path(path).exists()
        )

    def kept_shards(self, point: str, experiment: str) -> list[str]:
        """The preset's stored shards, for it and for any point that has as many seeds."""
        seeds = {getattr(self.settings(at, experiment), "seeds", 0) for at in (point, "")}
        models = f"{self.folder}/models/{experiment}"
        kept = Path(models).glob("*/*.npz") if self.keeps(experiment, models) else []
        return [f"{path.parent.name}/{path.stem}" for path in kept if len(seeds) == 1]

    def settings(self, point: str, experiment: str) -> Experiment:
        require(experiment, self.preset.experiments, "experiment")
        if not point:
            return self.preset.experiments[experiment]
        require(point, self.by_path, "point")
        swept = self.config.sweeps[self.by_path[point].sweep].experiment
        require(experiment, [swept], "experiment", f" in {point}")
        return self.by_path[point].settings

    def shard(self, point: str, experiment: str, name: str) -> tuple[Slice, range]:
        """The settings and seeds of GROUP/seeds-A-B. Any span will do, however jobs are split."""
        settings, kept = self.settings(point, experiment), self.kept_shards(point, experiment)
        named, groups = SHARD.fullmatch(name), groups_of(settings, kept)
        if named and isinstance(settings, TrainedExperiment):
            seeds = range(int(named[2]), int(named[3]) + 1)
            if seeds.stop > settings.seeds:
                raise InputError(
                    f"{experiment}/{name} needs {seeds.stop} seeds, and the config has "
                    f"{settings.seeds}. Raise them, or pass its own config with --configfile."
                )
            if seeds and named[1] in groups:
                return groups[named[1]], seeds
        hint = did_you_mean(name, self.config.shards(settings, kept))
        raise InputError(f"There is no shard {name!r}. {hint}")

    def of_data(self, point: str, experiment: str) -> str:
        """The point that holds this one's data."""
        same = self.settings(point, experiment).data == self.settings("", experiment).data
        return "" if same else self.by_path[point].path(decides_data)

    def of_shards(self, point: str, experiment: str) -> dict[str, str]:
        """Each shard of this point, with the point that holds it."""
        own, usual = self.settings(point, experiment), self.settings("", experiment)
        stored, kept = self.kept_shards(point, experiment), self.kept_shards("", experiment)
        shared = self.config.shards(usual, kept) if own.data == usual.data else []
        ours, theirs = groups_of(own, stored), groups_of(usual, kept)
        same = {group for group in ours if ours[group] == theirs.get(group)}
        folder = self.by_path[point].path(decides_runs) if point else ""
        return {
            shard: "" if shard in shared and shard.split("/")[0] in same else folder
            for shard in self.config.shards(own, stored)
        }


def points(name: str, config: Config, preset: Preset) -> Iterator[Point]:
    """Every combination of a sweep's values. Raises InputError for the first that is invalid."""
    sweep, where = config.sweeps[name], f"sweeps.{name}"
    require(sweep.experiment, config.experiments, "experiment", f" for {where}")
    if (count := math.prod(map(len, sweep.vary.values()))) > MOST_POINTS:
        raise InputError(f"{where} has {count:,} points, and the limit is {MOST_POINTS:,}.")
    if placing := PLACING & set(sweep.vary):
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


def nested(name: str, value: Any) -> Any:
    """The overlay that sets one dotted name.

    >>> nested("train.lr", 0.1)
    {'train': {'lr': 0.1}}
    """
    return reduce(lambda inner, key: {key: inner}, reversed(name.split(".")), value)


def look_up(settings: Any, name: str) -> Any:
    return reduce(lambda outer, key: outer[key], name.split("."), settings)


def slug(value: Any) -> str:
    """A value as it may stand in a path: commas break Slurm's jobs, and case may not be kept.

    >>> slug(1e-05), slug("mnist"), slug([0.5, 0.8])
    ('1e-05', 'mnist', '0.5_0.8-b65eae06')
    """
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    plain = "_".join(re.findall(r"[a-z0-9.-]+", text.lower()))[:40]
    return text if plain == text and text else f"{plain}-{fingerprint([text])[:8]}"
