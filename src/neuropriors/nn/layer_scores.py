"""The modularity of a network's layers, beside what the same layers score when rotated."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.special import stdtr
from torch import nn

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_count
from neuropriors.metrics import cinfom, linear_cinfom
from neuropriors.metrics.estimator import Session, Variable, fit_tuning, summarise
from neuropriors.metrics.modularity import active_neurons
from neuropriors.nn.batches import run_batches
from neuropriors.nn.layer_activity import POOLS, LayerActivity
from neuropriors.nn.modules import Names, check_choice, check_hooks, find_layers, innermost_layers

ESTIMATOR = "tuning_modularity"
PAPERS_METRICS: dict[str, Callable[..., Any]] = {
    # The paper's settings for a noise-free model with one sample a condition.
    "cinfom": partial(cinfom, neighbours=2, noise=0.01),
    "linear_cinfom": partial(linear_cinfom, conditional=True),
}
SILENT_SHARE = 0.02
# A score is a mean over neurons, so a wide layer needs few rotations and a narrow one many.
ROTATED_NEURONS, FEWEST_ROTATIONS, MOST_ROTATIONS = 500, 5, 20
Row = dict[str, Any]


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
    metric : {"tuning_modularity", "cinfom", "linear_cinfom"}, optional
        By default the first, which is the estimator of `neuropriors.measure`. The others are the
        range paper's: they score noise too, and only neurons with a tenth of the largest range.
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
        A row a `layer`, with its `score` and the 95% interval from `low` to `high`; `rotated` and
        `rotated_sd`, the mean and standard deviation over rotations, and `rotated_p`, the chance
        that one scores as high; its `neurons`, and how many are `used`, which by default means
        tuned; the `metric`; and the `pooling`. Where the score is NaN, `reason` says why.

    Examples
    --------
    >>> sources = np.random.default_rng(0).uniform(size=(500, 2))
    >>> scores = measure_layers(nn.Sequential(nn.Identity()), np.tile(sources, 20), sources)
    >>> scores[["layer", "score", "rotated", "used"]].round(1)
      layer  score  rotated  used
    0     0    1.0      0.5    40
    """
    check_hooks(model)
    metric, seed = metric or ESTIMATOR, as_count(seed, "seed", least=0)
    check_choice("metric", metric, [ESTIMATOR, *PAPERS_METRICS])
    check_choice("pool", pool, POOLS)
    if not isinstance(neuron_axis, Integral | None):
        raise InputError(f"neuron_axis must be a whole number or None, not {neuron_axis!r}.")
    named = innermost_layers(model) if layers is None else find_layers(model, layers, "layers")
    found = LayerActivity(named, pool, neuron_axis, strict=layers is not None)
    with _evaluating(model, seed):
        sources = run_batches(inputs, sources, partial(found.add, model))
    if not found.layers:
        raise InputError("No layer gives each sample a tensor. Name one in layers to learn why.")
    if sources.shape[1] < 2 or not sources.columns.is_unique:
        raise InputError("Modularity compares sources, so it needs at least two, named apart.")
    if sources.isna().any(axis=None):
        raise InputError("The sources have missing values. Drop those samples.")

    scorer = partial(_estimates, sources, len(found.layers), seed)
    if metric != ESTIMATOR:
        scorer = partial(_papers_scores, sources, PAPERS_METRICS[metric])
    rows, refusals = [], []
    for name in found.layers:
        activity = torch.cat(found.rows.pop(name)).numpy()
        if not np.isfinite(activity).all():
            raise InputError(f"Layer {name!r} returns NaN or infinity. Check inputs and weights.")
        about = {"layer": name, "neurons": activity.shape[1], "pooling": found.pooled_as[name]}
        try:
            rows.append(about | _beside_rotations(activity, scorer, seed))
        except InputError as refusal:  # one layer's tuning may be too fine to fit
            rows.append(about | {"used": 0, "reason": str(refusal)})
            refusals.append(refusal)
    if len(refusals) == len(rows):
        raise refusals[0]
    columns = ["layer", "score", "low", "high", "rotated", "rotated_sd", "rotated_p", "neurons"]
    columns += ["used", "metric", "pooling", "reason"]
    return pd.DataFrame(rows, columns=columns).assign(metric=metric)


@contextmanager
def _evaluating(model: nn.Module, seed: int) -> Iterator[None]:
    """Evaluation mode, no gradients and seeded random numbers, each put back afterwards."""
    modes = {module: module.training for module in model.modules()}
    gpus = {parameter.get_device() for parameter in model.parameters() if parameter.is_cuda}
    generators = torch.default_generator, *(torch.cuda.default_generators[i] for i in gpus)
    try:
        model.eval()
        # Compiled code would not run hooks that were added after it.
        with torch.no_grad(), torch.random.fork_rng(gpus), torch.compiler.set_stance("force_eager"):
            for generator in generators:
                generator.manual_seed(seed)
            yield
    finally:
        for module, mode in modes.items():
            module.training = mode


def _beside_rotations(activity: Array, scorer: Callable[..., list[Row]], seed: int) -> Row:
    (own,) = scorer([activity])
    if own["reason"]:
        return own
    # Untuned neurons would drown the others' tuning in every rotation.
    tuned = activity[:, own["tuned"]] if np.any(own.get("tuned", False)) else activity
    rotated = pd.DataFrame(scorer(rotations(tuned, seed)), columns=["score"])["score"]
    mean, spread, count = rotated.mean(), rotated.std(), max(rotated.count(), 1)
    # Student's t for one more draw. The floor is for a layer that no rotation changes.
    p_value = stdtr(count - 1, (mean - own["score"]) / max(spread * np.sqrt(1 + 1 / count), 1e-6))
    return own | {"rotated": mean, "rotated_sd": spread, "rotated_p": p_value}


def rotations(activity: Array, seed: int) -> list[Array]:
    """`activity` about its mean, in uniformly random bases. Of a wide layer's, only some axes."""
    random, neurons = np.random.default_rng(seed), activity.shape[1]
    count = min(max(ROTATED_NEURONS // neurons, FEWEST_ROTATIONS), MOST_ROTATIONS)
    draws = (random.standard_normal((neurons, min(neurons, ROTATED_NEURONS))) for _ in range(count))
    centred = activity - activity.mean(axis=0)
    return [centred @ (q * np.sign(np.diag(r))) for q, r in map(np.linalg.qr, draws)]


def _estimates(sources: pd.DataFrame, tests: int, seed: int, layers: list[Array]) -> list[Row]:
    """Of several layers of one width, which are quicker to fit together."""
    variables = {
        str(name): Variable(column.to_numpy(), categorical=column.dtype == "category")
        for name, column in sources.items()
    }
    activity, width = np.hstack(layers), layers[0].shape[1]
    tuning = fit_tuning(Session(activity, variables), order="none", seed=seed)
    rows: list[Row] = []
    for index, spreads in enumerate(activity.std(axis=0).reshape(-1, width)):
        # The estimator ignores gain, so a neuron that training silenced would count in full. A
        # modular code needs a neuron a source, and the quietest of that many sets the scale.
        is_heard = spreads >= SILENT_SHARE * np.sort(spreads)[-len(variables) :][0]
        heard = tuning.take(index * width + np.flatnonzero(is_heard))
        found = summarise(heard, tests=tests, seed=seed)
        low, high = found.interval or (math.nan, math.nan)
        row = {"score": found.score, "low": low, "high": high, "used": heard.is_tuned.sum()}
        row |= {"reason": "", "tuned": tuning.is_tuned}
        rows.append(row if found.interval else {"used": 0, "reason": found.reason})
    return rows


def _papers_scores(sources: pd.DataFrame, metric: Any, layers: list[Array]) -> list[Row]:
    rows: list[Row] = [{"used": 0, "reason": "no neuron varies with the sources"} for _ in layers]
    for row, activity in zip(rows, layers, strict=True):
        active = active_neurons(activity)
        if active.any() and (found := metric(activity[:, active], sources)).used.any():
            row.update(score=found.score, used=found.used.sum(), reason="")
    return rows
