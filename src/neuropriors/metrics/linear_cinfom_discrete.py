"""Linear CInfoM for discrete sources (Eq. 109), by logistic regression."""

import numpy as np
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.metrics.cinfom import conditioning, normalised
from neuropriors.metrics.modularity import Modularity
from neuropriors.metrics.multiinformation import entropy
from neuropriors.metrics.samples import level_codes, paired_samples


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
