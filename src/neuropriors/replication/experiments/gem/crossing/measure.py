"""Each network's modularity in two senses: of its tuning, and of its wiring."""

import numpy as np

from neuropriors.arrays import Array
from neuropriors.metrics.linear_cinfom import linear_cinfom
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Tables, mark_solved, table_of
from neuropriors.replication.experiments.gem.crossing import Measure
from neuropriors.replication.experiments.shared import what_where_task as task
from neuropriors.replication.training.gem.graph import louvain_q, wiring_graph


def modularity(settings: Measure, runs: list[Run]) -> Tables:
    table = table_of(runs, lambda run: scores(run, settings.restarts))
    return {"scores": mark_solved(table, settings.solved_below)}


def scores(run: Run, restarts: int) -> dict[str, float]:
    # On the full grid the sources are independent, so the two forms of linear CInfoM agree.
    tuning = linear_cinfom(run.arrays["activity"], task.sources())
    weights = run.arrays["w_in"].T, run.arrays["w_out"].T
    random = generator(run.condition, run.seed)
    q = [louvain_q(wiring_graph(weights), order) for order in range(restarts)]
    null = [louvain_q(wiring_graph(shuffled(*weights, random)), order) for order in range(restarts)]
    return {name: run.arrays[name].item() for name in ("parameters", "error", "energy")} | {
        "cinfom": tuning.score,
        "active_neurons": float(tuning.active.sum()),
        "q": float(np.mean(q)),
        "shuffled_q": float(np.mean(null)),
    }


def shuffled(incoming: Array, outgoing: Array, random: np.random.Generator) -> list[Array]:
    """Each hidden neuron keeps its weights, and deals them to its inputs and outputs anew.

    Shuffling a whole layer would scatter the zeros of silent neurons, and sparseness raises Q.
    """
    return [random.permuted(incoming, axis=0), random.permuted(outgoing, axis=1)]
