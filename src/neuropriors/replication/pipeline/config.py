"""Validate config.yaml and a user's overlays once, and resolve each preset's settings."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, PositiveInt, StringConstraints, ValidationError

from neuropriors.errors import InputError, did_you_mean
from neuropriors.replication.core.settings import NAME, Device, Experiment, Slice, TrainedExperiment

Name = Annotated[str, StringConstraints(pattern=f"^{NAME}$")]
Model = TypeVar("Model", bound=Slice)
Option = TypeVar("Option")

ROOT_PRESET = "paper"
SHARD = re.compile(r"(.+)/seeds-(\d+)-(\d+)")
# An experiment is a package with a module `panels`, in the folder of its family.
PACKAGES = {
    path.parent.name.replace("_", "-"): ".".join(path.parts[-6:-1])
    for path in Path(__file__).parents[1].glob("experiments/*/*/panels.py")
}


def listed(names: Any) -> Any:
    """A list, from a list or from `a,b` on the command line."""
    if names == []:
        raise ValueError("the list is empty. Name an experiment, or write null.")
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else names


def folder_name(name: Any) -> Any:
    """Snakemake and YAML both read `2024_01_15` as a number, and its spelling is then lost."""
    if isinstance(name, int | float) and not Path(str(name)).is_dir():
        raise ValueError(f"the name was read as the number {name}. Start it with ./ to keep it.")
    return name


Names = Annotated[tuple[str, ...] | None, BeforeValidator(listed)]


class Parent(Slice):
    extends: str = ROOT_PRESET


class Sweep(Slice):
    experiment: str
    vary: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(min_length=1)


class Config(Slice, coerce_numbers_to_str=True):
    """The top level of config.yaml."""

    preset: str
    data_dir: Annotated[str, BeforeValidator(folder_name)]
    device: Device | None
    seeds_per_job: PositiveInt | None
    only: Names
    keep_models: Names = None
    gpu_partition: str | None = None
    gpu_model: str | None = None
    gpu_gres: str | None = None
    presets: dict[Name, Parent]
    experiments: dict[Name, dict[str, dict[str, Any]]]  # experiment, preset, settings
    sweeps: dict[Name, Sweep] = Field(default_factory=dict)

    @property
    def data_folder(self) -> Path:
        return Path(self.data_dir).expanduser()

    @property
    def chosen(self) -> list[str]:
        """The experiments whose panels and claims are built."""
        return [name for name in self.experiments if not self.only or name in self.only]

    def found(self, patterns: Iterable[str]) -> list[Path]:
        """The user's files in `data_dir` that match any of these glob patterns."""
        return sorted({path for pattern in patterns for path in self.data_folder.glob(pattern)})

    def shards(self, settings: Experiment, stored: Collection[str] = ()) -> list[str]:
        """The training jobs, as GROUP/seeds-A-B: any that are `stored`, and blocks between them."""
        if not isinstance(settings, TrainedExperiment):
            return []
        size = min(filter(None, [settings.seeds, settings.seeds_per_job, self.seeds_per_job]))
        named = [match for shard in stored if (match := SHARD.fullmatch(shard))]
        shards = []
        for group in groups_of(settings, stored):
            # Of stored spans that start together, the longest counts.
            lasts = dict(sorted((int(n[2]), int(n[3])) for n in named if n[1] == group))
            first = 0
            while first < settings.seeds:
                stop = min([first + size, settings.seeds, *(at for at in lasts if at > first)])
                last = lasts.get(first, stop - 1)
                shards.append(f"{group}/seeds-{first}-{last}")
                first = last + 1
        return shards


def groups_of(settings: Experiment, stored: Collection[str] = ()) -> Mapping[str, Slice]:
    """An experiment's groups, unless its `stored` shards are from before it was split into them."""
    if not isinstance(settings, TrainedExperiment):
        return {}
    unsplit = {shard.split("/")[0] for shard in stored} == {"all"}
    return TrainedExperiment.groups(settings) if unsplit else settings.groups()


@dataclass(frozen=True)
class Preset:
    """One scale at which to run."""

    name: str
    lineage: tuple[str, ...]  # from `paper` down to this preset
    experiments: Mapping[str, Experiment]

    @property
    def decides_claims(self) -> bool:
        return "smoke" not in self.lineage


def load(raw: Mapping[str, Any], overlay: Any = None) -> tuple[Config, dict[str, Preset]]:
    """The validated config and every preset. Raises InputError on the first fault.

    `raw` already holds the user's `overlay`.
    """
    config = validated(Config, {key: None if v == "null" else v for key, v in raw.items()}, "")
    require(config.preset, config.presets, "preset")
    for name in config.only or ():
        require(name, config.experiments, "experiment")
    for name in config.keep_models or ():
        require(name, ["all", *config.experiments], "experiment", " for keep_models")
    for name, section in config.experiments.items():
        require(name, PACKAGES, "experiment")
        for preset in section:
            require(preset, config.presets, "preset", f" under experiments.{name}")
    if overlay and ROOT_PRESET in overlay.get("presets", {}):
        restate(config, overlay.get("experiments", {}))
    presets = {}
    for preset in config.presets:
        line = lineage(preset, config.presets)
        every = {name: resolve(name, section, line) for name, section in config.experiments.items()}
        presets[preset] = Preset(preset, line, every)
    return config, presets


def restate(config: Config, experiments: Mapping[str, Any]) -> None:
    """Let a whole config.yaml, such as a release's, mean what it would mean alone.

    Its `quick` inherits its `paper`'s values, also where today's `quick` has one of its own.
    """
    for (name, theirs), preset in product(experiments.items(), config.presets):
        ours, line = config.experiments[name], lineage(preset, config.presets)
        if overruled := added(inherited(theirs, line), inherited(ours, line)):
            ours[preset] = merged(ours.get(preset), overruled)


def refuse_repeats(files: Iterable[Path], entries: Sequence[str], command: Sequence[str]) -> None:
    """Stop where Snakemake would keep the last of two values, and say nothing.

    `entries` are the KEY=VALUE of --config, and `command` is the whole command line.
    """
    import yaml  # which the jobs' conda environment lacks

    def check(keys: Iterable[str], where: str) -> None:
        for key, count in Counter(keys).items():
            if count > 1:
                raise InputError(f"{key} is given twice {where}. Put its values together.")

    def walk(node: yaml.Node | None, above: str, where: str) -> None:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        check((f"{above}{key.value}" for key, _ in pairs if key.value != "<<"), where)
        for key, value in pairs:
            walk(value, f"{above}{key.value}.", where)

    options = {"--config": "--config", "-C": "--config", "--configfile": "--configfile"}
    words = (word.partition("=")[0].removesuffix("s") for word in command)
    check((options[word] for word in words if word in options), "on the command line")
    given = [entry.partition("=") for entry in entries]
    check((key for key, _, value in given if not value.startswith("{")), "in --config")
    for key, _, value in given:
        with suppress(yaml.YAMLError):  # Snakemake takes it as text
            walk(yaml.compose(value), f"{key}.", "in --config")
    for file in files:
        walk(yaml.compose(file.read_bytes(), yaml.CSafeLoader), "", f"in {file}")


def lineage(name: str, presets: Mapping[str, Parent]) -> tuple[str, ...]:
    """The presets that `name` extends, from the root down to itself."""
    line = [name]
    while line[0] != ROOT_PRESET:
        parent = presets[line[0]].extends
        require(parent, presets, "preset", f" for {line[0]!r} to extend")
        if parent in line:
            raise InputError(f"The preset {parent!r} extends itself. Have it extend 'quick'.")
        line.insert(0, parent)
    return tuple(line)


def resolve(
    experiment: str, section: Mapping[str, Any], line: tuple[str, ...], where: str = ""
) -> Experiment:
    """An experiment's validated settings under the last preset in `line`."""
    model, settings = import_module(PACKAGES[experiment]).Settings, inherited(section, line)
    return validated(model, settings, where or f"experiments.{experiment}.{line[-1]}")


def inherited(section: Mapping[str, Any], line: tuple[str, ...]) -> Any:
    """An experiment's section, with each preset in `line` laid over the one before."""
    return reduce(merged, (typed(section.get(preset, {})) for preset in line))


def merged(base: Any, overlay: Any) -> Any:
    """Mappings merge key by key; anything else, a list too, is replaced."""
    if not (isinstance(base, Mapping) and isinstance(overlay, Mapping)):
        return overlay
    return {**base, **{key: merged(base.get(key), value) for key, value in overlay.items()}}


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


def typed(value: Any) -> Any:
    """Read the scalars that arrive as text: YAML's `1e-3`, and everything nested in --config.

    >>> typed({"lr": "1e-3", "sizes": ["4"], "on": "False", "kind": "gem"})
    {'lr': 0.001, 'sizes': [4], 'on': False, 'kind': 'gem'}
    """
    if isinstance(value, Mapping):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    try:
        return json.loads(value.lower()) if isinstance(value, str) else value
    except ValueError:
        return value


def validated(model: type[Model], given: Mapping[str, Any], where: str) -> Model:
    """`given` as a `model`, or one message that names the setting at fault."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(str(part) for part in (where, *fault["loc"]) if part != "")
        if fault["type"] == "value_error":
            reason = str(fault["ctx"]["error"])
        elif fault["type"] == "missing":
            reason = "it needs a value."
        else:
            reason = f"{fault['msg']}, but it is {fault['input']!r}."
        raise InputError(f"In the config{place and ', at '}{place}: {reason}") from None


def require(name: str, known: Iterable[str], kind: str, where: str = "") -> None:
    """Stop unless `name` is known."""
    if name not in known:
        raise InputError(f"There is no {kind} {name!r}{where}. {did_you_mean(name, known)}")


def chosen_from(options: Mapping[str, Option], name: str, kind: str, where: str = "") -> Option:
    require(name, options, kind, where)
    return options[name]
