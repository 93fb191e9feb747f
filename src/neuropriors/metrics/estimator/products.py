"""Products of a neuron's variance components, weighted by its signal and free of noise bias.

Let x be the fitted coefficients, normal about the true b with covariance C, and V_i = b' M_i b the
variance from variable i. A score needs V_i V_j, weighted by some w(|x|^2) that favours clearly
tuned neurons. But noise inflates the products, and a neuron gets weight partly through its noise.

For w = exp(-t |x|^2), Stein's identity removes both biases exactly: take the usual unbiased
estimate of V_i V_j, with x + 2tCx for x and C + 2tCC for C. That is a polynomial in t. Any smooth w
is a mixture of such exponentials, so each t^k becomes w's k-th derivative, times (-1)^k.
"""

import numpy as np

from neuropriors.arrays import Array

# The explained variance, in standard errors of an untuned neuron's, at which a neuron counts half.
HALF_WEIGHT = 5.0
LEAST_UNIT = 1e-9  # stands for that standard error where there is no noise
STEP = 0.2
CHI_SQUARE = 0.08  # the relative variance up to which an estimate of noise is taken for one
# Central differences for the derivatives of order 0 to 4, from five points.
STENCILS = np.linalg.inv(np.vander(-STEP * np.arange(-2, 3), increasing=True))
STENCILS *= np.array([1, 1, 2, 6, 24])[:, None]


def weight_function(signal: Array) -> Array:
    """w, of the explained variance in standard errors. A neuron counts as w times its square."""
    return 1 / (signal**2 + HALF_WEIGHT**2)


def weighted_products(
    coefficients: Array, covariance: Array, credit: Array, uncertainty: Array
) -> tuple[Array, Array]:
    """Neurons x variables x variables: estimates of E[w] V_i V_j. And w with its slope.

    `credit` has the diagonal of each M_i. `uncertainty` is the relative covariance of the estimates
    of tr(M_i C).
    """
    noise = np.einsum("npp->n", covariance)
    squared = covariance @ covariance
    spread = np.einsum("npp->n", squared)
    # With few coefficients, or a rough estimate of the noise, w must vary more slowly.
    unit = np.sqrt(2 * spread + (4 * spread / np.maximum(noise, 1e-300)) ** 2 + LEAST_UNIT**2)
    unit *= 1 + 5 * np.einsum("nii->ni", uncertainty).max(axis=1).clip(max=1)
    total = (coefficients**2).sum(axis=1)
    around = ((total - noise) / unit)[:, None] + STEP * np.arange(-2, 3)
    derivatives = weight_function(around) @ STENCILS.T
    power = 2 - derivatives[:, 1] / derivatives[:, 0] * total / unit  # of w / unit^2, in the noise
    louder, doubt = _allowance(covariance, credit, uncertainty, power[:, None])

    # From here on variances are in units, and each axis a, b, c or k holds powers of t.
    x, scale = coefficients / np.sqrt(unit)[:, None], _outer(np.sqrt(louder / unit[:, None]))
    c = np.stack([covariance * scale, 2 * squared * scale**2], axis=1)
    xs = np.stack([x, 2 * np.einsum("npq,nq->np", c[:, 0], x)], axis=1)
    biases = np.einsum("napp->nap", c) @ credit.T
    variances = np.stack([xs[:, 0] ** 2, 2 * xs[:, 0] * xs[:, 1], xs[:, 1] ** 2], axis=1) @ credit.T
    variances[:, :2] -= biases

    products = -doubt * _outer(biases[:, 0]) * derivatives[:, 0, None, None]
    for a in range(3):
        paired = np.einsum("nb,nbj->nj", derivatives[:, a : a + 3], variances)
        products += variances[:, a, :, None] * paired[:, None]
    own = xs[:, :, None] * credit
    for a, b in np.ndindex(2, 2):
        traces = credit @ (c[:, a] * c[:, b]) @ credit.T
        products += 2 * traces * (1 - doubt) * derivatives[:, a + b, None, None]
        other = np.einsum("nk,nkjp->npj", derivatives[:, a + b : a + b + 2], own)
        products -= 4 * own[:, a] @ c[:, b] @ other
    weights = np.column_stack([derivatives[:, 0] / unit**2, -derivatives[:, 1] / unit**3])
    return (products + products.swapaxes(1, 2)) / 2, weights


def _allowance(
    covariance: Array, credit: Array, uncertainty: Array, power: Array
) -> tuple[Array, Array]:
    """Factors on the coefficients' noise, and the share by which products of it are too large.

    A neuron whose noise is underestimated keeps some bias, and gains weight too. If weight goes as
    noise^-power, the moments of a chi-square of relative variance v give these two as
    1 / (1 - power v) and v / (1 - (power - 1) v). Beyond `CHI_SQUARE`, v enters to first order.
    """
    biases = np.einsum("npp,ip->ni", covariance, credit)
    v = np.einsum("nij,nj->ni", uncertainty, biases) / (biases.sum(axis=1)[:, None] + 1e-300)
    small = v.clip(0, CHI_SQUARE)
    exact = 1 / (1 - power * small)
    louder = np.maximum(1 + power * v * exact, 0.5)
    return louder @ credit, uncertainty * _outer(exact / louder / np.sqrt(1 - (power - 1) * small))


def _outer(rows: Array) -> Array:
    return rows[:, :, None] * rows[:, None]
