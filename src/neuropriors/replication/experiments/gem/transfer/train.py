"""Train one model on one task, then move it to the other, under both protocols."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import CLASSES, SIDE
from neuropriors.replication.experiments.gem.transfer import MODEL_OF, OTHER_TASK, MoreGenes, Train
from neuropriors.replication.experiments.gem.transfer.readouts import (
    Readout,
    Task,
    Trained,
    evolving_readout,
    fit_to_convergence,
    fit_with_adam,
    fresh_readout,
    kept_readout,
    through,
    train_until_stalled,
)
from neuropriors.replication.training.gem.architecture import Architecture
from neuropriors.replication.training.gem.stack import Stack

LIVE_SHARE = 0.01  # a unit is live if it is active on more than this share of the test images

log = logging.getLogger(__name__)


def architectures(model: str, settings: Train) -> tuple[Architecture, Architecture]:
    """The model under the authors' protocol and under the controlled one."""
    sizes = SIDE**2, settings.hidden_side**2, CLASSES
    if model == "mlp":
        return Architecture(sizes, "direct"), Architecture(sizes, "direct")
    return (
        Architecture(sizes, "sgem", settings.genes, "linear", learn_biases=False),
        Architecture(sizes, "sgem", settings.genes),
    )


def train(settings: Train | MoreGenes, data: Arrays, shard: Shard) -> list[Run]:
    """A run's labels are its `protocol`, its `arm`, and the `task` that the arm is scored on."""
    if isinstance(settings, Train):
        transfer = Transfer(settings, data, shard)
        return [*transfer.authors_protocol(), *transfer.controlled_protocol()]
    larger = settings.train.model_copy(update={"genes": settings.genes})
    genes = {"genes": settings.genes, "usual_genes": settings.train.genes}
    return [
        replace(run, condition=f"more-genes/{run.condition}", labels=run.labels | genes)
        for run in Transfer(larger, data, shard).authors_protocol()
    ]


class Transfer:
    """One model on its way from the source task, which ends the group's name, to the other."""

    def __init__(self, settings: Train, data: Arrays, shard: Shard) -> None:
        self.settings, self.shard = settings, shard
        self.model = "mlp" if shard.group.startswith("mlp") else "sgem"
        source = shard.group.rpartition("-")[2]
        self.source = Task.load(source, data, shard.device)
        self.target = Task.load(OTHER_TASK[source], data, shard.device)
        self.done: dict[tuple[Architecture, float, int], Trained] = {}

    def trained(self, architecture: Architecture, rate: float, seed: int) -> Trained:
        """A network trained on the source task, once: the protocols share the MLP at one rate."""
        if (key := (architecture, rate, seed)) not in self.done:
            log.info("seed %d with %s units at rate %g", seed, architecture.activation, rate)
            random = generator(self.shard.group, seed)
            network = Stack.initial(architecture, [random], self.shard.device)
            self.done[key] = train_until_stalled(network, self.source, random, rate, self.settings)
        return self.done[key]

    def authors_protocol(self) -> Iterator[Run]:
        architecture, _ = architectures(self.model, self.settings)
        rates, target = self.settings.authors, self.target
        readout_rates = {
            "transfer": rates.mlp_readout_lr,
            "evolution": rates.evolution_lr,
            "learning": rates.learning_lr,
        }
        for seed in self.shard.seeds:
            score = partial(scored, "authors", seed, rates.source_lr)
            source = self.trained(architecture, rates.source_lr, seed)
            yield score(f"{self.model}-direct", source, self.source)
            for arm, readout in transfer_arms(source.network, self.shard, seed).items():
                random = generator(f"{arm} to {target.name}", seed)
                rate = readout_rates[arm.partition("-")[2]]
                yield score(
                    arm, fit_with_adam(readout, target, random, rate, self.settings), target
                )

    def controlled_protocol(self) -> Iterator[Run]:
        _, architecture = architectures(self.model, self.settings)
        controlled, source, target = self.settings.controlled, self.source, self.target
        rates = controlled.mlp_lrs if self.model == "mlp" else controlled.sgem_lrs
        for seed in self.shard.seeds:
            networks = [self.trained(architecture, rate, seed).network for rate in rates]
            tuning = {
                "rates": np.array(rates),
                "rate_accuracies": np.hstack([source.validation.accuracy(n) for n in networks]),
                "rate_live_units": np.array([live_units(n, target) for n in networks]),
            }
            best = int(np.nan_to_num(tuning["rate_accuracies"]).argmax())
            score = partial(scored, "controlled", seed, rates[best])
            own_readout = kept_readout if self.model == "mlp" else evolving_readout
            refitted = fit_to_convergence(own_readout(networks[best]), source, controlled)
            yield score(f"{self.model}-direct", refitted, source, **tuning)
            for arm, readout in transfer_arms(networks[best], self.shard, seed).items():
                yield score(arm, fit_to_convergence(readout, target, controlled), target)


def transfer_arms(network: Stack, shard: Shard, seed: int) -> dict[str, Readout]:
    """The ways to move a network. S-GEM's untrained control is the same network before training."""
    if network.architecture.kind == "direct":
        return {"mlp-transfer": kept_readout(network)}
    untrained = Stack.initial(network.architecture, [generator(shard.group, seed)], shard.device)
    arms = {}
    for state, frozen in ("untrained", untrained), ("sgem", network):
        arms[f"{state}-evolution"] = evolving_readout(frozen)
        arms[f"{state}-learning"] = fresh_readout(frozen, generator(f"{shard.group} readout", seed))
    return arms


def live_units(network: Stack, task: Task) -> float:
    """How many hidden ReLUs respond to the task. NaN for linear units, which can't die."""
    if network.architecture.activation == "linear":
        return np.nan
    hidden = network.layer(0)
    active = through(lambda inputs: hidden(inputs) > 0, task.test).inputs
    return float((active.sum(dim=0) > LIVE_SHARE * len(active)).sum())


def scored(
    protocol: str, seed: int, rate: float, arm: str, trained: Trained, task: Task, **more: Array
) -> Run:
    """`rate` is that of the source task."""
    accuracy = task.test.accuracy(trained.network).item()
    numbers = {
        "accuracy": accuracy,
        "best_check": trained.best_check,
        "steps": trained.steps,
        "converged": trained.converged,
        "source_rate": np.nan if MODEL_OF[arm] == "untrained" else rate,
        "live_units": live_units(trained.network, task),
        "hidden_units": trained.network.architecture.sizes[1],
    }
    arrays = {name: np.array(value) for name, value in numbers.items()}
    labels = {"protocol": protocol, "arm": arm, "task": task.name}
    return Run("/".join(labels.values()), seed, arrays | more, bool(np.isnan(accuracy)), labels)
