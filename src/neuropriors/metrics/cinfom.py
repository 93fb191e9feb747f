"""Conditional information-theoretic modularity (CInfoM, Eq. 108), and InfoM before it."""

import numpy as np
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_count, as_floats
from neuropriors.metrics.information import counted_information, ross_information
from neuropriors.metrics.modularity import ROUNDING, Modularity, active_neurons
from neuropriors.metrics.multiinformation import entropy
from neuropriors.metrics.samples import Samples, joint_classes, level_codes, paired_samples

# Activity is continuous if this many of its fractional values, and this share, occur only once.
UNREPEATED, UNREPEATED_SHARE = 20, 0.1


def cinfom(
    activity: ArrayLike,
    sources: ArrayLike,
    *,
    discrete: bool = False,
    neighbours: int = 3,
    noise: float = 0.0,
    seed: int = 0,
) -> Modularity:
    """How modularly neurons carry information about discrete sources (CInfoM, Eq. 108).

    Noise alone scores mid-scale, so give recordings to `tuning_modularity` instead.

    Parameters
    ----------
    activity : array-like of shape (samples, neurons)
        Free of noise, as a model's is.
    sources : array-like of shape (samples, sources)
        Each distinct value is a level.
    discrete : bool, default False
        Take each distinct activity as a symbol, and information from counts. Otherwise it comes
        from Ross's estimator, which needs repeats of a condition.
    neighbours : int, default 3
        Of Ross's estimator.
    noise : float, default 0
        A noise-free model has no repeats, so the paper shows each sample twice and adds Gaussian
        noise of this many standard deviations (0.01, with 2 neighbours).
    seed : int, default 0
        Seeds that noise.

    Returns
    -------
    Modularity
        Its matrix holds I(z_j; s_i | the other sources) / H(s_i | the other sources), at most 1.

    Examples
    --------
    >>> sources = [[a, b] for a in range(3) for b in range(3)]
    >>> cinfom(sources, sources, discrete=True).score
    1.0
    >>> round(cinfom([a + b for a, b in sources], sources, discrete=True).score, 6)
    0.0
    """
    samples = paired_samples(activity, sources)
    codes = level_codes(samples.sources)
    joint, others, uncertainty = conditioning(codes, tuple(samples.sources.columns))
    information = _information(samples, [joint, *others], discrete, neighbours, noise, seed)
    return normalised(information[0] - information[1:], uncertainty, samples)


def infom(
    activity: ArrayLike,
    sources: ArrayLike,
    *,
    discrete: bool = False,
    neighbours: int = 3,
    noise: float = 0.0,
    seed: int = 0,
) -> Modularity:
    """InfoM (Hsu et al. 2023): `cinfom` without conditioning, for independent sources.

    Parameters
    ----------
    activity : array-like of shape (samples, neurons)
        Free of noise, as a model's is.
    sources : array-like of shape (samples, sources)
        Each distinct value is a level.
    discrete : bool, default False
        Take information from counts, and not from Ross's estimator.
    neighbours : int, default 3
        Of Ross's estimator.
    noise : float, default 0
        Added to two copies of each sample, as in `cinfom`.
    seed : int, default 0
        Seeds that noise.

    Returns
    -------
    Modularity
        Its matrix holds I(z_j; s_i) / H(s_i).

    Examples
    --------
    >>> sources = [[a, b] for a in range(3) for b in range(3)]
    >>> infom(sources, sources, discrete=True).score
    1.0
    """
    samples = paired_samples(activity, sources)
    labellings = list(level_codes(samples.sources).T)
    information = _information(samples, labellings, discrete, neighbours, noise, seed)
    return normalised(information, np.array([entropy(each) for each in labellings]), samples)


def conditioning(codes: Array, names: tuple[str, ...]) -> tuple[Array, list[Array], Array]:
    """Classes of all the sources, classes of all but each one, and each H(s_i | the others)."""
    joint = joint_classes(codes)
    others = [joint_classes(np.delete(codes, source, axis=1)) for source in range(len(names))]
    for name, rest in zip(names, others, strict=True):
        if rest.max() == joint.max():
            raise InputError(
                f"{name!r} is determined by the other sources, so nothing can be known of it "
                "beyond them. Leave it out, or, if sources are continuous, bin them or use "
                "linear_cinfom."
            )
    return joint, others, np.array([entropy(joint) - entropy(rest) for rest in others])


def normalised(information: Array, uncertainty: Array, samples: Samples) -> Modularity:
    """Information (sources x neurons) as a share of each source's uncertainty."""
    matrix = np.minimum(information / uncertainty[:, None], 1)
    matrix[np.abs(matrix) < ROUNDING] = 0
    names = tuple(samples.sources.columns)
    return Modularity(matrix, active_neurons(samples.activity), names, samples.neurons)


def _information(
    samples: Samples,
    labellings: list[Array],
    discrete: bool,
    neighbours: int,
    noise: float,
    seed: int,
) -> Array:
    """Labellings x neurons, floored at zero as in the paper."""
    if discrete:
        _refuse_continuous(samples)
        return counted_information(samples.activity, labellings)
    neighbours, spread = as_count(neighbours, "neighbours"), as_floats(noise, "noise")
    if spread.ndim or not 0 <= spread < np.inf:
        raise InputError(f"`noise` must be a finite number and not negative, and is {noise}.")
    activity = samples.activity
    if spread > 0:
        # In sorted order, so that a sample gets the same noise wherever its row is.
        twice = np.lexsort(labellings).repeat(2)
        activity, labellings = activity[twice], [classes[twice] for classes in labellings]
        jitter = np.random.default_rng(seed).standard_normal(activity.shape)
        activity = activity + spread * (activity - activity[0]).std(axis=0) * jitter
    if any(classes.max() + 1 == len(classes) for classes in labellings):
        raise InputError(
            "Every condition has one sample, and the estimator needs repeats. Bin the sources, "
            "use linear_cinfom or, for a noise-free model, pass noise=0.01 as the paper does."
        )
    return np.maximum(ross_information(activity, labellings, neighbours), 0)


def _refuse_continuous(samples: Samples) -> None:
    """A value that occurs once gives away its sample, and so seems to tell of every source."""
    for name, activity in zip(samples.neurons, samples.activity.T, strict=True):
        values, counts = np.unique(activity, return_counts=True)
        if ((counts == 1) & (values % 1 != 0)).sum() > max(
            UNREPEATED, UNREPEATED_SHARE * len(activity)
        ):
            raise InputError(
                f"{name!r} takes {len(values):,} values in {len(activity):,} samples, so it is not "
                "discrete. Bin it, or leave out `discrete=True`."
            )
