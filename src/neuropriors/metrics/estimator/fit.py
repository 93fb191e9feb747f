"""Fit every neuron of some sessions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from neuropriors.arrays import Array, Arrays
from neuropriors.errors import InputError
from neuropriors.metrics.estimator.model import (
    LONE,
    Blocked,
    Model,
    Terms,
    Unidentifiable,
    blocked_variable,
    choose_terms,
    make_model,
    refuse_autocorrelated,
    residual,
)
from neuropriors.metrics.estimator.noise import NOISELESS, NoiseModel
from neuropriors.metrics.estimator.products import weighted_products
from neuropriors.metrics.estimator.tuning import Tuning
from neuropriors.metrics.estimator.variables import Basis, Variable, make_basis, pool

Order = Literal["time", "interleaved", "none"]

FOLDS = 32  # stretches of a session, whose errors show how far the neurons' noise is shared
LEAST_SAMPLES = 4
LEAST_EVENTS = 5  # samples on which a noisy neuron must differ from its median
CHUNK = 500_000  # numbers in a temporary array


@dataclass(frozen=True, eq=False)
class Session:
    """Neurons that were recorded together.

    Attributes
    ----------
    activity : ndarray of shape (samples, neurons)
        In any units and of any numeric type. NaN where a neuron was not recorded.
    variables, covariates : mapping from a name to a `Variable`, or to its values
        Every session has the same names. A sample with a missing value is left out.
    """

    activity: Array
    variables: Mapping[str, Variable | ArrayLike]
    covariates: Mapping[str, Variable | ArrayLike] = field(default_factory=dict)


def fit_tuning(
    recording: Session | Sequence[Session],
    *,
    neurons: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    animals: ArrayLike | None = None,
    order: Order = "time",
    seed: int = 0,
) -> Tuning:
    """Fit a curve of each variable, and their interactions, to every neuron.

    Parameters
    ----------
    recording : Session or a sequence of them
        The neurons of the result are those of each in turn.
    neurons, sessions, animals : array-like of shape (neurons,), optional
        Labels. By default a neuron is named by its position and a session by its place in
        `recording`, and there is one animal.
    order : {"time", "interleaved", "none"}
        The rows are in the order of "time"; or they were sorted after trials that were
        "interleaved", which is checked; or the samples are independent, as a network's are.
    seed : int
        Deals rows that are not in the order of time into folds.

    Raises
    ------
    InputError
        If no neuron's samples can tell a variable from drift or from the other variables.
    """
    parts = [recording] if isinstance(recording, Session) else list(recording)
    terms, covariates, rows = _shared_terms(parts)
    widths = [part.activity.shape[1] for part in parts]
    results = _empty_results(terms, sum(widths))
    refusals: list[Unidentifiable] = []
    for part, own, first in zip(parts, rows, np.cumsum([0, *widths]), strict=False):
        places = np.arange(len(own))
        if order != "time":
            places = np.random.default_rng(seed).permutation(places)
        for samples, columns in _same_samples(part.activity, own >= 0):
            results["samples"][first + columns] = len(samples)
            activity = part.activity[np.ix_(samples, columns)]
            folds = places[samples].argsort().argsort() * FOLDS // max(len(samples), 1)
            try:
                for chunk, values in _fit(activity, terms, covariates, own[samples], folds, order):
                    for name, value in values.items():
                        results[name][first + columns[chunk]] = value
            except Unidentifiable as refusal:
                results["left_out"][first + columns] = refusal.status
                refusals.append(refusal)
    if refusals and np.isnan(results["p_values"]).all():
        raise max(refusals, key=lambda refusal: type(refusal) is not Unidentifiable)
    return Tuning(
        terms,
        neurons=_labels(neurons, np.arange(sum(widths)), "neurons"),
        sessions=_labels(sessions, np.repeat(np.arange(len(parts)), widths), "sessions"),
        animals=_labels(animals, np.zeros(sum(widths), dtype=int), "animals"),
        **results,
    )


def _labels(given: ArrayLike | None, default: Array, name: str) -> Array:
    labels = default if given is None else np.asarray(given).astype(str).ravel()
    if len(labels) != len(default):
        raise InputError(f"`{name}` has {len(labels):,} labels for {len(default):,} neurons.")
    return labels


def _shared_terms(parts: list[Session]) -> tuple[Terms, list[Basis], list[Array]]:
    """The terms, the covariates' bases, and each sample's row in those, or -1 if it has none."""
    if len(parts[0].variables) < 2:
        raise InputError("Modularity compares variables, so it needs at least two.")
    names, lengths = list(parts[0].variables), [len(part.activity) for part in parts]
    given = [(name, [part.variables[name] for part in parts]) for name in names]
    given += [(name, [part.covariates[name] for part in parts]) for name in parts[0].covariates]
    pooled = [pool(name, values, lengths) for name, values in given]
    is_known = ~np.isnan(np.hstack([variable.values for variable, _ in pooled])).any(axis=1)
    if not is_known.any():
        raise InputError("Every sample has a missing value in some variable or covariate.")
    rows = np.split(np.where(is_known, is_known.cumsum() - 1, -1), np.cumsum(lengths)[:-1])
    recorded = [
        _is_recorded(p.activity, own >= 0).sum(0) for p, own in zip(parts, rows, strict=True)
    ]
    typical = int(np.median(np.concatenate(recorded)))
    bases = [
        # What a covariate's curve misses would pass for tuning, so it gets more detail.
        make_basis(
            replace(variable, values=np.asarray(variable.values)[is_known]),
            labels,
            typical * (1 if index < len(names) else 4),
        )
        for index, (variable, labels) in enumerate(pooled)
    ]
    return choose_terms(dict(zip(names, bases, strict=False)), typical), bases[len(names) :], rows


def _is_recorded(activity: Array, is_known: Array) -> Array:
    if np.isinf(activity).any():
        raise InputError("The activity has infinite values. Drop those samples.")
    return ~np.isnan(activity) & is_known[:, None]


def _same_samples(activity: Array, is_known: Array) -> Iterator[tuple[Array, Array]]:
    """Each set of samples that some neurons were recorded on, and those neurons."""
    is_recorded, sharing = _is_recorded(activity, is_known), dict[bytes, list[int]]()
    for neuron, pattern in enumerate(np.packbits(is_recorded, axis=0).T):
        sharing.setdefault(pattern.tobytes(), []).append(neuron)
    for columns in sharing.values():
        yield np.flatnonzero(is_recorded[:, columns[0]]), np.array(columns)


def _empty_results(terms: Terms, neurons: int) -> Arrays:
    count, size = terms.credit.shape
    shapes = {
        **dict.fromkeys(["p_values", "inflation"], ()),
        **dict.fromkeys(["variances", "variance_errors"], (count + 1,)),
        **dict.fromkeys(["weights", "weight_errors", "means"], (count,)),
        "coefficients": (size,),
        "curves": (terms.is_main.sum(),),
        "products": (2, count, count),
        "weighting": (2, 2),
    }
    return {name: np.full((neurons, *shape), np.nan) for name, shape in shapes.items()} | {
        "errors": np.zeros((neurons, FOLDS, size), dtype=np.float32),
        "left_out": np.full(neurons, "", dtype=object),
        "samples": np.zeros(neurons, dtype=int),
        "is_exact": np.zeros(neurons, dtype=bool),
    }


def _fit(
    activity: Array, terms: Terms, covariates: list[Basis], rows: Array, folds: Array, order: Order
) -> Iterator[tuple[Array, Arrays]]:
    """The results for neurons with the same samples, a few neurons at a time."""
    if len(rows) < LEAST_SAMPLES:
        raise Unidentifiable(f"{len(rows)} samples are too few to tell tuning from noise.")
    blocked = blocked_variable(terms, rows) if order == "time" else None
    in_time = order == "time" and blocked is None
    model = make_model(terms, covariates, rows, in_time)
    step = max(CHUNK // max(len(rows), len(model.reader) ** 2), 8)
    chunks = np.split(np.arange(activity.shape[1]), np.arange(step, activity.shape[1], step))
    # Activity without noise has no drift either, and needs no repeats.
    is_noisy = any(_has_noise(activity[:, chunk], model) for chunk in chunks)
    if is_noisy and blocked is not None:
        raise Blocked(
            f"The values of {blocked!r} each come in one or two stretches of the rows, so tuning "
            "to it can't be told from drift. If the trials were run in random order and the rows "
            "sorted afterwards, add `interleaved=True`."
        )
    if is_noisy and not (is_repeated := model.leverage <= LONE).all():
        if is_repeated.sum() < LEAST_SAMPLES:
            raise Unidentifiable(f"{len(rows)} samples leave no repeats to measure the noise.")
        activity, rows, folds = activity[is_repeated], rows[is_repeated], folds[is_repeated]
        model = make_model(terms, covariates, rows, in_time)
    carries_over = np.zeros(activity.shape[1], dtype=bool)
    if is_noisy and order == "interleaved":
        carries_over = refuse_autocorrelated(activity, terms, rows, model)
    noise_model = NoiseModel(model, in_time)
    for chunk in chunks:
        values = activity[:, chunk].astype(float)
        events = (values != np.median(values, axis=0)).sum(axis=0)
        left = residual(values, model.nuisance)
        reasons = {
            "constant": events == 0,
            "nearly constant": events < (LEAST_EVENTS if is_noisy else 1),
            "too autocorrelated for sorted trials": carries_over[chunk],
            "follows the covariates alone": left.var(axis=0) <= NOISELESS * values.var(axis=0),
        }
        left_out = np.select(list(reasons.values()), list(reasons), "")
        yield chunk, {"left_out": left_out, "samples": np.array(len(rows))}
        if (kept := left_out == "").any():
            yield chunk[kept], _estimates(values[:, kept], left[:, kept], terms, noise_model, folds)


def _has_noise(activity: Array, model: Model) -> bool:
    centred = activity - activity.mean(axis=0, dtype=float)
    return bool((residual(centred, model.span).var(axis=0) > NOISELESS * centred.var(axis=0)).any())


def _estimates(
    activity: Array, left: Array, terms: Terms, noise_model: NoiseModel, folds: Array
) -> Arrays:
    """`left` is what drift and covariates leave of the activity."""
    model, scale = noise_model.model, left.std(axis=0)
    standard, credit, is_main = left / scale, terms.credit, terms.is_main
    x, noise = (model.reader @ standard).T, noise_model.fit(standard)
    covariance = noise_model.covariance(noise, terms.of_coefficient)

    main = slice(is_main.sum())
    with_interactions = weighted_products(
        x, covariance, credit, noise_model.uncertainty(noise, credit)
    )
    on_main_effects = weighted_products(
        x[:, main],
        covariance[:, main, main],
        credit[:, main],
        noise_model.uncertainty(noise, credit * is_main),
    )
    products, weighting = (
        np.stack(pair, axis=1) for pair in zip(with_interactions, on_main_effects, strict=True)
    )

    parts = terms.parts
    own = x[:, None] * parts
    from_noise = 2 * np.einsum("nip,ip->ni", parts @ covariance**2, parts)
    from_signal = np.maximum(4 * (own @ covariance * own).sum(axis=2) - 2 * from_noise, 0)
    is_signed = np.where([basis.is_signed for basis in terms.bases.values()], 1, np.nan)
    weight_variances = (model.trends @ covariance[:, main, main] * model.trends).sum(axis=2)

    errors = np.stack(
        [noise.residuals[:, folds == k] @ model.reader[:, folds == k].T for k in range(FOLDS)], 1
    )
    biases = np.einsum("npp->np", covariance)
    errors *= np.sqrt(biases.sum(1) / np.maximum((errors**2).sum((1, 2)), 1e-300))[:, None, None]
    curves = x[:, main] @ model.to_basis * scale[:, None]
    return {
        "p_values": np.where(noise.is_exact, 0, noise_model.p_values(standard, noise)),
        "variances": (x**2 - biases) @ parts.T,
        "variance_errors": np.sqrt(from_noise + from_signal),
        "weights": x[:, main] @ model.trends.T * is_signed,
        "weight_errors": np.sqrt(weight_variances) * is_signed,
        "inflation": noise_model.inflation(noise),
        "is_exact": noise.is_exact,
        "coefficients": x,
        "errors": errors,
        "products": products,
        "weighting": weighting,
        "means": activity.mean(axis=0)[:, None] - (curves * model.centre) @ credit[:, main].T,
        "curves": curves,
    }
