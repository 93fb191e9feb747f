"""Linear CInfoM (Eq. 109), for continuous sources and for discrete ones."""

import numpy as np
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_floats, check_row_order
from neuropriors.metrics.cinfom import conditioning, normalised
from neuropriors.metrics.modularity import ROUNDING, Modularity, active_neurons
from neuropriors.metrics.multiinformation import entropy
from neuropriors.metrics.samples import level_codes, paired_samples, probabilities


def linear_cinfom(
    activity: ArrayLike,
    sources: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    conditional: bool = False,
) -> Modularity:
    """How modularly neurons linearly encode continuous sources (Eq. 109).

    The paper takes a residual sum of squares as its entropy. That adds over sources, so Eq. 109
    collapses to corr(s_i, z_j)^2 / (1 - R^2 of s_i on the others), which conditions on nothing:
    correlated sources make a modular code look mixed.

    Parameters
    ----------
    activity : array-like of shape (samples, neurons)
        Free of noise, as a model's is.
    sources : array-like of shape (samples, sources)
        Taken as quantities, not as labels.
    weights : array-like of shape (samples,), optional
        How often each sample occurs.
    conditional : bool, default False
        Take as the numerator the variance that s_i explains beyond the other sources. The ratio is
        then the squared coefficient of s_i when the neuron is regressed on them all.

    Returns
    -------
    Modularity
        The score, and the matrix behind it.

    Examples
    --------
    >>> sources = [[0, 0], [0, 0], [0, 1], [1, 0], [1, 1], [1, 1]]
    >>> round(linear_cinfom(sources, sources).score, 3)
    0.778
    >>> linear_cinfom(sources, sources, conditional=True).score
    1.0
    """
    check_row_order(activity=activity, sources=sources, weights=weights)
    samples = paired_samples(activity, sources)
    names = tuple(samples.sources.columns)
    p = probabilities(weights, len(samples.activity))
    values = as_floats(samples.sources, "sources")
    if not np.isfinite(values).all():
        raise InputError("The sources have missing or infinite values. Drop those samples.")
    responses, values, p = samples.activity[p > 0], values[p > 0], p[p > 0]

    s, z = _standardised(values, p), _standardised(responses, p)
    correlation = (s.T * p) @ z
    precision = _precision((s.T * p) @ s, names)
    if conditional:
        matrix = (precision @ correlation) ** 2
    else:
        # The diagonal of the precision is 1 / (1 - R^2).
        matrix = np.minimum(correlation**2 * np.diag(precision)[:, None], 1)
    matrix[matrix < ROUNDING] = 0
    return Modularity(matrix, active_neurons(responses), names, samples.neurons)


def _standardised(values: Array, p: Array) -> Array:
    """Columns of zero mean and unit variance under `p`; a constant column becomes zero."""
    shifted = values - values[0]
    centred = shifted - p @ shifted
    spread = np.sqrt(p @ centred**2)
    return centred / np.where(spread > 0, spread, 1)


def _precision(correlation: Array, names: tuple[str, ...]) -> Array:
    variances, directions = np.linalg.eigh(correlation)
    if variances[0] < ROUNDING:
        name = names[np.abs(directions[:, 0]).argmax()]
        raise InputError(f"{name!r} is a linear function of the other sources. Leave it out.")
    return (directions / variances) @ directions.T


def linear_cinfom_discrete(activity: ArrayLike, sources: ArrayLike) -> Modularity:
    """How modularly neurons linearly encode discrete sources (Eq. 109).

    A conditional entropy is the training log-loss of unpenalised multinomial logistic regression.
    A neuron predicts the class of all the sources, and of all but one; the difference in what it
    gains is divided by the loss of predicting that one from the others, one-hot.

    Parameters
    ----------
    activity : array-like of shape (samples, neurons)
        Free of noise, as a model's is.
    sources : array-like of shape (samples, sources)
        Each distinct value is a level.

    Returns
    -------
    Modularity
        The score, and the matrix behind it.

    Examples
    --------
    >>> sources = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> round(linear_cinfom_discrete(sources, sources).score, 2)
    1.0
    """
    samples = paired_samples(activity, sources)
    codes = level_codes(samples.sources)
    joint, others, _ = conditioning(codes, tuple(samples.sources.columns))
    information = np.array(
        [[_gain(values, classes) for values in samples.activity.T] for classes in [joint, *others]]
    )
    one_hot = [np.eye(column.max() + 1)[column] for column in codes.T]
    uncertainty = [
        _log_loss(np.hstack(one_hot[:source] + one_hot[source + 1 :]), column)
        for source, column in enumerate(codes.T)
    ]
    return normalised(information[0] - information[1:], np.array(uncertainty), samples)


def _gain(values: Array, classes: Array) -> float:
    """Predictive V-information from one neuron to the classes (Xu et al. 2020)."""
    if np.ptp(values) == 0:
        return 0.0
    standardised = (values - values.mean()) / values.std()
    return entropy(classes) - _log_loss(standardised[:, None], classes)


def _log_loss(features: Array, classes: Array) -> float:
    # Imported here because it takes a second, and every metric is imported with the package.
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=np.inf, max_iter=3000).fit(features, classes)
    return float(-np.log(model.predict_proba(features)[np.arange(len(classes)), classes]).mean())
