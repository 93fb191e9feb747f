"""Train one model on one task, then move it to the other, under both protocols."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch
from torch import nn

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import CLASSES, SIDE
from neuropriors.replication.experiments.gem.transfer import MODEL_OF, OTHER_TASK, MoreGenes, Train
from neuropriors.replication.experiments.gem.transfer.readouts import (
    Task,
    Trained,
    fit_to_convergence,
    fit_with_adam,
    fresh_readout,
    own_readout,
    train_until_stalled,
)
from neuropriors.replication.training.gem.networks import build
from neuropriors.replication.training.gem.trainer import SAMPLES_AT_ONCE

LIVE_SHARE = 0.01  # a unit is live if it is active on more than this share of the test images

log = logging.getLogger(__name__)


def train(settings: Train | MoreGenes, data: Arrays, shard: Shard) -> Iterator[Run]:
    """A run's labels are its `protocol`, its `arm`, and the `task` that the arm is scored on."""
    first = shard.group.rpartition("-")[2]
    source, target = (Task.load(name, data, shard.device) for name in (first, OTHER_TASK[first]))
    for seed in shard.seeds:
        log.info("seed %d", seed)
        if isinstance(settings, Train):
            transfer = Transfer(settings, shard, seed, source, target)
            yield from transfer.authors_protocol()
            yield from transfer.controlled_protocol()
            continue
        larger = settings.train.model_copy(update={"genes": settings.genes})
        genes = {"genes": settings.genes, "usual_genes": settings.train.genes}
        for run in Transfer(larger, shard, seed, source, target).authors_protocol():
            yield replace(run, condition=f"more-genes/{run.condition}", labels=run.labels | genes)


@dataclass
class Transfer:
    """One seed's model on its way from the source task to the target."""

    settings: Train
    shard: Shard
    seed: int
    source: Task
    target: Task
    done: dict[tuple[bool, float], Trained] = field(default_factory=dict)

    @property
    def model(self) -> str:
        return "mlp" if self.shard.group.startswith("mlp") else "sgem"

    def untrained(self, is_linear: bool) -> tuple[nn.Sequential, np.random.Generator]:
        """The network, and the generator that drew it. The authors' S-GEM `is_linear`."""
        random = generator(self.shard.group, self.seed)
        sizes = SIDE**2, self.settings.hidden_side**2, CLASSES
        kind = "direct" if self.model == "mlp" else "sgem"
        units: Any = {"activation": nn.Identity, "learn_biases": False} if is_linear else {}
        return build(sizes, kind, self.settings.genes, random, self.shard.device, **units), random

    def trained(self, is_linear: bool, rate: float) -> Trained:
        """The network trained on the source task, once: the protocols share the MLP at one rate."""
        if (key := (is_linear, rate)) not in self.done:
            network, random = self.untrained(is_linear)
            self.done[key] = train_until_stalled(network, self.source, random, rate, self.settings)
        return self.done[key]

    def arms(self, network: nn.Sequential) -> dict[str, nn.Sequential]:
        """The ways to move a network. S-GEM's control is the same network before training."""
        if self.model == "mlp":
            return {"mlp-transfer": own_readout(network)}
        untrained, _ = self.untrained(is_linear=isinstance(network[1], nn.Identity))
        arms = {}
        for state, frozen in ("untrained", untrained), ("sgem", network):
            random = generator(f"{self.shard.group} readout", self.seed)
            arms[f"{state}-evolution"] = own_readout(frozen)
            arms[f"{state}-learning"] = fresh_readout(frozen, random, self.shard.device)
        return arms

    def authors_protocol(self) -> Iterator[Run]:
        rates = self.settings.authors
        readout_rates = {
            "transfer": rates.mlp_readout_lr,
            "evolution": rates.evolution_lr,
            "learning": rates.learning_lr,
        }
        source = self.trained(is_linear=self.model == "sgem", rate=rates.source_lr)
        yield self.scored("authors", f"{self.model}-direct", rates.source_lr, source)
        for arm, network in self.arms(source.network).items():
            random = generator(f"{arm} to {self.target.name}", self.seed)
            rate = readout_rates[arm.partition("-")[2]]
            moved = fit_with_adam(network, self.target, random, rate, self.settings)
            yield self.scored("authors", arm, rates.source_lr, moved)

    def controlled_protocol(self) -> Iterator[Run]:
        controlled = self.settings.controlled
        rates = controlled.mlp_lrs if self.model == "mlp" else controlled.sgem_lrs
        networks = [self.trained(is_linear=False, rate=rate).network for rate in rates]
        tuning = {
            "rates": np.array(rates),
            "rate_accuracies": np.array([self.source.validation.accuracy(n) for n in networks]),
            "rate_live_units": np.array([live_units(n, self.target) for n in networks]),
        }
        best = int(np.nan_to_num(tuning["rate_accuracies"]).argmax())
        refitted = fit_to_convergence(own_readout(networks[best]), self.source, controlled)
        yield self.scored("controlled", f"{self.model}-direct", rates[best], refitted, **tuning)
        for arm, network in self.arms(networks[best]).items():
            moved = fit_to_convergence(network, self.target, controlled)
            yield self.scored("controlled", arm, rates[best], moved)

    def scored(self, protocol: str, arm: str, rate: float, trained: Trained, **more: Array) -> Run:
        """`rate` is that of the source task."""
        task = self.source if arm.endswith("direct") else self.target
        accuracy = task.test.accuracy(trained.network)
        numbers = {
            "accuracy": accuracy,
            "best_check": trained.best_check,
            "steps": trained.steps,
            "converged": trained.converged,
            "source_rate": np.nan if MODEL_OF[arm] == "untrained" else rate,
            "live_units": live_units(trained.network, task),
            "hidden_units": self.settings.hidden_side**2,
        }
        arrays = {name: np.array(value) for name, value in numbers.items()} | more
        labels = {"protocol": protocol, "arm": arm, "task": task.name}
        return Run("/".join(labels.values()), self.seed, arrays, bool(np.isnan(accuracy)), labels)


@torch.no_grad()
def live_units(network: nn.Sequential, task: Task) -> float:
    """How many hidden ReLUs respond to the task. NaN for linear units, which can't die."""
    if isinstance(network[1], nn.Identity):
        return np.nan
    parts = task.test.inputs.split(SAMPLES_AT_ONCE)
    active = torch.stack([(network[0](part) > 0).sum(dim=0) for part in parts]).sum(dim=0)
    return float((active > LIVE_SHARE * len(task.test.inputs)).sum())
