"""Train one model on one task, then move it to the other, under both protocols."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import CLASSES, SIDE
from neuropriors.replication.experiments.gem.transfer import (
    MODEL_OF,
    MORE_GENES_SOURCES,
    OTHER_TASK,
    SOURCES,
    MoreGenes,
    Train,
)
from neuropriors.replication.experiments.gem.transfer.readouts import (
    Readout,
    Task,
    Trained,
    evolving_readout,
    fit_to_convergence,
    fit_with_adam,
    fresh_readout,
    kept_readout,
    train_until_stalled,
)
from neuropriors.replication.training.ensemble import find_device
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


@dataclass(frozen=True)
class Sources:
    """Networks trained on the source task, each once: the protocols share the MLP at one rate."""

    task: Task
    shard: Shard
    settings: Train
    done: dict[tuple[Architecture, float], list[Trained]] = field(default_factory=dict)

    def trained(self, architecture: Architecture, rate: float) -> list[Trained]:
        """A network for each seed. Every rate starts from the same weights."""
        if (architecture, rate) not in self.done:
            log.info("training with %s units at rate %g", architecture.activation, rate)
            batch, stopping, trained = self.settings.batch, self.settings.stopping, []
            for seed in self.shard.seeds:
                random = generator(self.shard.group, seed)
                network = Stack.initial(architecture, [random], self.shard.device)
                trained.append(
                    train_until_stalled(network, self.task, random, rate, batch, stopping)
                )
            self.done[architecture, rate] = trained
        return self.done[architecture, rate]


def train(settings: Train | MoreGenes, data: Arrays, shard: Shard) -> list[Run]:
    """A run's labels are its `protocol`, its `arm`, and the `task` that the arm is scored on."""
    if isinstance(settings, MoreGenes):
        return with_more_genes(settings, data, shard)
    model, name = SOURCES[shard.group]
    source, target = tasks(name, data, shard)
    sources = Sources(source, shard, settings)
    return [
        *authors_protocol(model, sources, target),
        *controlled_protocol(model, sources, target),
    ]


def with_more_genes(settings: MoreGenes, data: Arrays, shard: Shard) -> list[Run]:
    """S-GEM's arms under the authors' protocol, which are all that the claims read of it."""
    source, target = tasks(MORE_GENES_SOURCES[shard.group], data, shard)
    sources = Sources(source, shard, settings.train.model_copy(update={"genes": settings.genes}))
    genes = {"genes": settings.genes, "usual_genes": settings.train.genes}
    return [
        replace(run, condition=f"more-genes/{run.condition}", labels=run.labels | genes)
        for run in authors_protocol("sgem", sources, target)
    ]


def tasks(source: str, data: Arrays, shard: Shard) -> tuple[Task, Task]:
    device = find_device(shard.device)
    return Task.load(source, data, device), Task.load(OTHER_TASK[source], data, device)


def authors_protocol(model: str, sources: Sources, target: Task) -> Iterator[Run]:
    settings, rates = sources.settings, sources.settings.authors
    architecture, _ = architectures(model, settings)
    readout_rates = {
        "mlp-transfer": rates.mlp_readout_lr,
        **dict.fromkeys(["untrained-evolution", "sgem-evolution"], rates.evolution_lr),
        **dict.fromkeys(["untrained-learning", "sgem-learning"], rates.learning_lr),
    }
    trained = sources.trained(architecture, rates.source_lr)
    for seed, source in zip(sources.shard.seeds, trained, strict=True):
        yield scored("authors", f"{model}-direct", seed, source, sources.task, rates.source_lr)
        for arm, readout in transfer_arms(source.network, sources.shard, seed).items():
            random = generator(f"{arm} to {target.name}", seed)
            moved = fit_with_adam(readout, target, random, readout_rates[arm], settings)
            yield scored("authors", arm, seed, moved, target, rates.source_lr)


def controlled_protocol(model: str, sources: Sources, target: Task) -> Iterator[Run]:
    controlled = sources.settings.controlled
    _, architecture = architectures(model, sources.settings)
    rates = controlled.mlp_lrs if model == "mlp" else controlled.sgem_lrs
    by_rate = [sources.trained(architecture, rate) for rate in rates]
    for seed, candidates in zip(sources.shard.seeds, zip(*by_rate, strict=True), strict=True):
        accuracies = [sources.task.validation.accuracy(each.network) for each in candidates]
        best = int(np.nan_to_num(accuracies).argmax())
        network, rate = candidates[best].network, rates[best]
        tuning = {
            "rates": np.array(rates),
            "rate_accuracies": np.array(accuracies),
            "rate_live_units": np.array([live_units(each.network, target) for each in candidates]),
        }
        refitted = fit_to_convergence(output_layer(network), sources.task, controlled)
        yield scored("controlled", f"{model}-direct", seed, refitted, sources.task, rate, **tuning)
        for arm, readout in transfer_arms(network, sources.shard, seed).items():
            moved = fit_to_convergence(readout, target, controlled)
            yield scored("controlled", arm, seed, moved, target, rate)


def output_layer(network: Stack) -> Readout:
    """The part of a network's own output layer that belongs to no other layer."""
    is_direct = network.architecture.kind == "direct"
    return kept_readout(network) if is_direct else evolving_readout(network)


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
    active = task.test.through(lambda inputs: hidden(inputs) > 0).inputs
    return float((active.sum(dim=0) > LIVE_SHARE * len(active)).sum())


def scored(
    protocol: str,
    arm: str,
    seed: int,
    trained: Trained,
    task: Task,
    source_rate: float,
    **more: Array,
) -> Run:
    accuracy = task.test.accuracy(trained.network)
    numbers = {
        "accuracy": accuracy,
        "best_check": trained.best_check,
        "steps": trained.steps,
        "converged": trained.converged,
        "source_rate": np.nan if MODEL_OF[arm] == "untrained" else source_rate,
        "live_units": live_units(trained.network, task),
        "hidden_units": trained.network.architecture.sizes[1],
    }
    arrays = {name: np.array(value) for name, value in numbers.items()}
    labels = {"protocol": protocol, "arm": arm, "task": task.name}
    return Run("/".join(labels.values()), seed, arrays | more, bool(np.isnan(accuracy)), labels)
