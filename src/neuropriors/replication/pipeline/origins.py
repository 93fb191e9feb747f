"""The settings behind each panel, and how a run's config departs from the one that is shipped."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

from neuropriors.replication.core.manifest import Panel
from neuropriors.replication.core.settings import Experiment
from neuropriors.replication.pipeline.catalogue import manifest
from neuropriors.replication.pipeline.config import ROOT_PRESET, Preset, resolve, typed

Settings = dict[str, Any]  # by dotted name, as `train.lr`
PLACING = {"device", "seeds_per_job"}  # these say where runs train, and not what they are


class Origins:
    """A preset of `config`, which is `shipped` with a user's overlays."""

    def __init__(self, config: Mapping[str, Any], shipped: Mapping[str, Any], preset: Preset):
        self.config, self.shipped, self.preset = config, shipped, preset

    @cached_property
    def ours(self) -> dict[str, Settings]:
        return {name: dotted(settings) for name, settings in self.preset.experiments.items()}

    @cached_property
    def full_scale(self) -> dict[str, Settings]:
        """Each experiment's settings at the papers' scale."""
        line = (ROOT_PRESET, "gpu") if "gpu" in self.preset.lineage else (ROOT_PRESET,)
        sections = self.shipped["experiments"]
        return {name: dotted(resolve(name, sections[name], line)) for name in sections}

    def departures(self, experiment: str) -> Settings:
        """The full-scale value of each setting that has another here."""
        full, ours = self.full_scale.get(experiment, {}), self.ours[experiment]
        return {name: full.get(name) for name in ours if full.get(name) != ours[name]}

    def caveat(self, experiment: str, panel: Panel) -> str:
        """What a panel says on its face: nothing, if it is as it would be at the papers' scale."""
        if experiment and not behind(experiment, panel, self.departures(experiment)):
            return ""
        return self.preset.caveat

    def overlay(self, experiments: Collection[str]) -> dict[str, Any]:
        """What must be added to the shipped config to get these experiments at this preset."""
        line = self.preset.lineage
        presets = {name: self.config["presets"][name] for name in line}
        sections = {
            name: {preset: typed(section[preset]) for preset in line if preset in section}
            for name, section in self.config["experiments"].items()
            if name in experiments
        }
        used = {"presets": presets, "experiments": sections}
        return added(used | {"seeds_per_job": typed(self.config["seeds_per_job"])}, self.shipped)


def behind(experiment: str, panel: Panel, settings: Settings) -> Settings:
    """Those of an experiment's settings on which one of its panels depends."""
    analyses = [a for a in manifest(experiment).analyses if set(a.tables) & set(panel.tables)]
    if panel.settings is not None or not analyses:
        return {name: value for name, value in settings.items() if name in (panel.settings or ())}
    if any(analysis.groups for analysis in analyses):
        return settings
    return {n: value for n, value in settings.items() if n.startswith(("data.", "measure."))}


def dotted(settings: Experiment) -> Settings:
    return dict(leaves(settings.model_dump(mode="json", exclude=PLACING)))


def leaves(tree: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{above}{key}.")
        else:
            yield f"{above}{key}", value


def added(tree: Mapping[str, Any], base: Mapping[str, Any]) -> dict[str, Any]:
    """The least overlay that turns `base` into `tree`.

    >>> added({"a": {"b": 1, "c": 2}, "d": {"e": 3}, "f": {}}, {"a": {"b": 1}, "d": {"e": 3}})
    {'a': {'c': 2}, 'f': {}}
    """
    overlay = {}
    for key, value in tree.items():
        if isinstance(value, Mapping) and isinstance(base.get(key), Mapping):
            if inner := added(value, base[key]):
                overlay[key] = inner
        elif key not in base or value != base[key]:
            overlay[key] = value
    return overlay
