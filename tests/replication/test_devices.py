"""The first steps of every trainer's plain path, on the meta device, which stands in for a GPU."""

import re
from pathlib import Path

import pytest
import torch
import yaml
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from neuropriors.replication.core.runs import Shard
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.config import load
from neuropriors.replication.pipeline.digest import source_file
from neuropriors.replication.pipeline.stages.experiment import called
from neuropriors.replication.training.adam import Adam

CONFIG, PRESETS = load(yaml.safe_load((Path(__file__).parents[2] / "config.yaml").read_text()))
CPU = torch.device("cpu")
SMOKE = PRESETS["smoke"].experiments
GROUPS = {(name, shard.split("/")[0]) for name in SMOKE for shard in CONFIG.shards(SMOKE[name])}
# The others differ from one of these only in their data.
TRAINERS = sorted(each for each in GROUPS if not re.search("shapes|corner|correlated", each[1]))


class SecondStep(Exception):
    pass


class OneDevice(TorchDispatchMode):
    """Refuses what CUDA would: an operation on both devices, except for copies and indices."""

    def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
        tensors = [each for each in tree_leaves(arguments) if isinstance(each, torch.Tensor)]
        to_host = operation == torch.ops.aten._to_copy.default and keywords.get("device") == CPU
        if to_host and tensors[0].is_meta:
            return torch.zeros_like(tensors[0], device=CPU)  # a meta tensor has no values to copy
        if operation not in (torch.ops.aten.copy_.default, torch.ops.aten.index.Tensor):
            assert len({each.device for each in tensors if each.ndim}) <= 1, operation
        return operation(*arguments, **keywords or {})


def call(experiment, file, name, settings, **offered):
    return called(catalogue.module(experiment, file), name, settings.model_dump(), **offered)


@pytest.mark.parametrize(
    ("experiment", "group"),
    [pair for pair in TRAINERS if not catalogue.manifest(pair[0]).resources.cpu_only],
)
def test_a_trainer_steps_on_another_device(experiment, group, tmp_path, monkeypatch):
    step, settings = Adam.step, SMOKE[experiment]

    def step_once(adam, gradient, rate, scale):
        assert gradient.is_meta
        if adam.steps:
            raise SecondStep
        step(adam, gradient, rate, scale)

    monkeypatch.setattr(Adam, "step", step_once)
    file, function = catalogue.manifest(experiment).data
    has_data = source_file(catalogue.module(experiment, file))
    data = call(experiment, file, function, settings.data, data_dir=tmp_path) if has_data else {}
    shard = Shard(group, range(1), "meta")
    with OneDevice(), pytest.raises(SecondStep):
        list(call(experiment, "train", "train", settings.groups()[group], data=data, shard=shard))
