"""The modularity of a network's layers, beside what the same layers score when rotated."""

import math
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from neuropriors.arrays import Array
from neuropriors.errors import InputError, did_you_mean
from neuropriors.inputs import as_count, check_row_order
from neuropriors.metrics.modularity import active_neurons
from neuropriors.nn.batches import as_batch, batches_of, is_one_batch
from neuropriors.nn.layer_activity import LayerActivity, evaluating, innermost_layers
from neuropriors.nn.metric_choice import (
    METRICS,
    as_quantities,
    as_sources,
    check_metric,
    choose_metric,
)
from neuropriors.nn.names import Names, check_model, find_layers
from neuropriors.nn.outputs import check_hooks
from neuropriors.nn.pooling import POOLS

BATCH_SIZE = 256
# A score is a mean over neurons, so a wide layer needs few rotations and a narrow one many.
ROTATED_NEURONS, FEWEST_ROTATIONS, MOST_ROTATIONS = 500, 5, 50


def measure_layers(
    model: nn.Module,
    inputs: Any,
    sources: Any,
    layers: Names | None = None,
    *,
    metric: str | None = None,
    pool: str = "mean",
    neuron_axis: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """How modular each layer is, and how modular it is after random rotations of its neurons.

    A rotation keeps all that a layer knows and takes away only its choice of neurons. So read
    `score` against `rotated`, which is often far above 0. The model runs in evaluation mode,
    and is left as it was.

    Parameters
    ----------
    model : torch.nn.Module
        Any model.
    inputs : tensor, array, dict or loader
        The model's argument, or a dict of its keyword arguments, with the samples on the first
        axis; or a loader or list of such batches. Of a batch that is a tuple, the first item is it.
    sources : array-like or DataFrame of shape (samples, sources), or None
        The factors behind the inputs, in their order. None takes them from a loader's
        ``(inputs, sources)`` pairs.
    layers : str or list of str, optional
        Names from `model.named_modules()`, or patterns such as ``"blocks.*.mlp"``. By default,
        every innermost layer that gives each sample a tensor.
    metric : str, optional
        By default "tuning_modularity" for discrete sources whose conditions repeat, "cinfom" for a
        grid with one sample a condition, and "linear_cinfom", conditioned, for continuous sources.
    pool : {"mean", "first", "last", "flatten"}
        What becomes of positions, tokens and time steps. "flatten" makes each a neuron. Padding is
        left out of packed sequences, and where the inputs have an `attention_mask`.
    neuron_axis : int, optional
        The axis of an output that holds its neurons, if it has three or more. By default the
        channels after a convolution, and the last axis after a linear or recurrent layer.
    seed : int
        Seeds the rotations, and a model that draws random numbers.

    Returns
    -------
    pandas.DataFrame
        A row a `layer`, with its `score`; `rotated` and `rotated_sd`, the mean and standard
        deviation over rotations; its number of `neurons` and how many the score `used`; the
        `metric`; and the `pooling`. A score that rests on no neuron is NaN.

    Examples
    --------
    >>> sources = np.random.default_rng(0).uniform(size=(500, 2))
    >>> scores = measure_layers(nn.Sequential(nn.Identity()), np.tile(sources, 20), sources)
    >>> scores[["layer", "score", "rotated", "metric"]].round(1)
      layer  score  rotated         metric
    0     0    1.0      0.6  linear_cinfom
    """
    _check_options(model, metric, pool, neuron_axis)
    check_row_order(inputs=inputs, sources=sources)
    seed = as_count(seed, "seed", least=0)
    named = innermost_layers(model) if layers is None else find_layers(model, layers, "layers")
    activity = LayerActivity(named, pool, neuron_axis, strict=layers is not None)
    with evaluating(model, seed):
        factors = _gather(activity, model, inputs, sources)
    if not activity.layers:
        raise InputError("No layer gives each sample a tensor. Name one in layers to learn why.")

    metric = metric or choose_metric(factors)
    factors = as_quantities(factors) if metric == "linear_cinfom" else factors
    rows = [
        {"layer": name}
        | _measure(activity.of(name), factors, METRICS[metric], seed)
        | {"metric": metric, "pooling": activity.pooled_as[name]}
        for name in activity.layers
    ]
    return pd.DataFrame(rows)


def rotations(activity: Array, random: np.random.Generator) -> Iterator[Array]:
    """`activity` (samples x neurons) about its mean, in ever new uniformly random bases."""
    centred, neurons = activity - activity.mean(axis=0), activity.shape[1]
    if neurons > len(activity):
        # In the basis of its own span, a wide layer needs only that many rows of a rotation.
        centred = centred @ np.linalg.qr(centred.T)[0]
    while True:
        q, r = np.linalg.qr(random.standard_normal((neurons, centred.shape[1])))
        yield centred @ (q * np.sign(np.diag(r))).T


def _check_options(
    model: nn.Module, metric: str | None, pool: str, neuron_axis: int | None
) -> None:
    check_model(model)
    check_hooks(model)
    check_metric(metric)
    if pool not in POOLS:
        raise InputError(f"Unknown pool {pool!r}. {did_you_mean(str(pool), POOLS)}")
    if not isinstance(neuron_axis, Integral | None):
        raise InputError(f"neuron_axis must be a whole number or None, not {neuron_axis!r}.")


def _gather(activity: LayerActivity, model: nn.Module, inputs: Any, sources: Any) -> pd.DataFrame:
    """Run every batch into `activity`, and return the sources, with a row for each sample."""
    parts = [] if sources is None else [as_sources(sources)]
    if parts and is_one_batch(inputs):
        _check_lengths(len(as_batch(inputs)), len(parts[0]))
    samples = 0
    for batch, own_sources in batches_of(inputs, has_sources=sources is not None):
        samples += len(batch)
        if sources is None:
            # A loader collates a sample's tuple of sources into a list of columns.
            is_columns = isinstance(own_sources, list | tuple) and hasattr(own_sources[0], "dim")
            parts.append(as_sources(dict(enumerate(own_sources)) if is_columns else own_sources))
            _check_lengths(len(batch), len(parts[-1]))
        elif samples > len(parts[0]):
            raise InputError(
                f"The inputs have more than the {len(parts[0])} samples of the sources."
            )
        for part in batch.split(BATCH_SIZE):
            activity.add(model, part)
    if not samples:
        raise InputError("The inputs hold no samples.")
    _check_lengths(samples, sum(map(len, parts)))
    return pd.concat(parts, ignore_index=True)


def _check_lengths(inputs: int, sources: int) -> None:
    if inputs != sources:
        raise InputError(
            f"The inputs have {inputs} samples and the sources {sources}. Both need a row a sample."
        )


def _measure(
    activity: Array, sources: pd.DataFrame, metric: Callable[..., Any], seed: int
) -> dict[str, float]:
    def score(neurons: Array) -> tuple[float, int]:
        """By the paper's rule for all three metrics, neurons that barely vary don't count."""
        active = active_neurons(neurons)
        result = metric(neurons[:, active], sources) if active.any() else None
        used = 0 if result is None else int(result.used.sum())
        return (result.score if result is not None and used else math.nan), used

    neurons = activity.shape[1]
    own, used = score(activity)
    count = min(max(math.ceil(ROTATED_NEURONS / neurons), FEWEST_ROTATIONS), MOST_ROTATIONS)
    rotated = rotations(activity, np.random.default_rng(seed))
    scores = pd.Series([score(next(rotated))[0] if used else math.nan for _ in range(count)])
    reference = {"rotated": scores.mean(), "rotated_sd": scores.std()}
    return {"score": own} | reference | {"neurons": neurons, "used": used}
