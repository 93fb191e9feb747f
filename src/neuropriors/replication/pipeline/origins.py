"""The settings behind each panel, how they depart from the papers', and the command to use them."""

import json
import shlex
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from neuropriors.replication.core.manifest import Panel
from neuropriors.replication.core.settings import Experiment
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.config import ROOT_PRESET, added, resolve, typed
from neuropriors.replication.pipeline.sweeps import PLACING, Plan

Settings = dict[str, Any]  # by dotted name, as `train.lr`


def origin(plan: Plan, panel: Panel) -> dict[str, Any]:
    """What the report says of how a panel was made."""
    settings = behind(plan, panel)
    departed = {
        name: v for name, v in departures(plan, panel.experiment).items() if name in settings
    }
    return {"settings": settings, "departures": departed, "command": command(plan, panel)}


def behind(plan: Plan, panel: Panel) -> Settings:
    """Those of an experiment's settings on which one of its panels depends."""
    if not panel.experiment:
        return {}
    settings = dotted(plan.settings("", panel.experiment))
    every = catalogue.manifest(panel.experiment).analyses.values()
    analyses = [analysis for analysis in every if set(analysis.tables) & set(panel.tables)]
    if panel.settings is not None or not analyses:
        return {name: value for name, value in settings.items() if name in (panel.settings or ())}
    if any(analysis.groups for analysis in analyses):
        return settings
    return {n: value for n, value in settings.items() if n.startswith(("data.", "measure."))}


@cache
def departures(plan: Plan, experiment: str) -> Settings:
    """The full-scale value of each setting that has another here."""
    if not (section := plan.shipped["experiments"].get(experiment)):
        return {}
    line = (ROOT_PRESET, "gpu") if "gpu" in plan.preset.lineage else (ROOT_PRESET,)
    full, ours = dotted(resolve(experiment, section, line)), dotted(plan.settings("", experiment))
    return {name: full.get(name) for name in ours if full.get(name) != ours[name]}


def caveat(plan: Plan, panel: Panel = catalogue.READINGS) -> str:
    """What a panel, or else the whole run, says on its face if it is not at the papers' scale."""
    if panel.experiment:
        departs = bool(behind(plan, panel).keys() & departures(plan, panel.experiment))
    else:
        departs = any(departures(plan, name) for name in plan.config.experiments)
    if not plan.preset.decides_claims:
        words = "a test of the code, far too small to mean anything"
    elif "quick" in plan.preset.lineage:
        words = "reduced from the paper's scale"
    else:
        words = "settings differ from the paper's"
    return f"{plan.preset.name} preset: {words}" if departs else ""


def command(plan: Plan, panel: Panel) -> str:
    """What builds the panel from nothing. One of no experiment is about all of this run's."""
    config, line = plan.config.model_dump(exclude_unset=True), plan.preset.lineage
    needed = [panel.experiment] if panel.experiment else plan.config.chosen
    used = {
        "presets": {name: config["presets"][name] for name in line},
        "experiments": {
            name: {
                preset: own for preset, own in config["experiments"][name].items() if preset in line
            }
            for name in needed
        },
        "seeds_per_job": config["seeds_per_job"],
    }
    overlay = added(typed(used), typed(plan.shipped))
    words = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in overlay.items()]
    if not panel.experiment and plan.config.only:
        words.append(f"only={','.join(needed)}")
    run = ["neuropriors", "run", f"{plan.folder}/panels/{panel.path}.png", "--cores", "all"]
    return shlex.join([*run, "--config", *words] if words else run)


def dotted(settings: Experiment) -> Settings:
    return dict(leaves(settings.model_dump(mode="json", exclude=PLACING)))


def leaves(tree: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{above}{key}.")
        else:
            yield f"{above}{key}", value
