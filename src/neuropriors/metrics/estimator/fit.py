"""Fit every neuron of some sessions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from neuropriors.arrays import Array, Arrays
from neuropriors.errors import InputError
from neuropriors.metrics.estimator import diagnostics
from neuropriors.metrics.estimator.model import (
    LONE,
    Blocked,
    Model,
    Terms,
    Unidentifiable,
    choose_terms,
    leverage,
    make_model,
    residual,
)
from neuropriors.metrics.estimator.noise import NOISELESS, Noise, NoiseModel
from neuropriors.metrics.estimator.products import weighted_products
from neuropriors.metrics.estimator.tuning import FOLDS, Tuning
from neuropriors.metrics.estimator.variables import Basis, Variable, pool
from neuropriors.metrics.samples import same_samples

Order = Literal["time", "interleaved", "none"]

LEAST_SAMPLES = 4
LEAST_EVENTS = 5  # samples on which a noisy neuron must differ from its median
CHUNK = 500_000  # numbers in a temporary array
COVARIATE_DETAIL = 1.6  # since what a covariate's curve misses would pass for tuning
# Of the tuning that was found: how much a curve may miss, and how much the finest one may.
NEGLIGIBLE, TOLERATED = 0.05, 0.5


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
        If no neuron's samples can tell a variable from drift or from the other variables, or if
        much of the tuning is finer than the samples allow a curve to be.
    """
    parts = [recording] if isinstance(recording, Session) else list(recording)
    (bases, rows), count = _shared_bases(parts), len(parts[0].variables)
    while True:
        terms = choose_terms(bases[:count], bases[count:])
        results = _fit_sessions(parts, rows, terms, order, seed)
        is_fitted = results["left_out"] == ""
        by_basis, found = results.pop("missed")[is_fitted], results["variances"][is_fitted]
        missed = [diagnostics.missed_share(own, found) for own in by_basis.swapaxes(0, 1)]
        finer = [b.finer() if m > NEGLIGIBLE else b for b, m in zip(bases, missed, strict=True)]
        if finer == bases:
            break
        bases = finer
    if max(missed[:count]) > TOLERATED:
        raise InputError(
            f"Tuning to {bases[np.argmax(missed[:count])].name!r} is finer than a curve on these "
            "samples can follow. Keep a part of its range, or fewer of its levels."
        )
    sources = np.repeat(np.arange(len(parts)), [part.activity.shape[1] for part in parts])
    return Tuning(
        terms,
        neurons=_labels(neurons, np.arange(len(sources)), "neurons"),
        sessions=_labels(sessions, sources, "sessions"),
        animals=_labels(animals, np.zeros_like(sources), "animals"),
        **results,
    )


def _labels(given: ArrayLike | None, default: Array, name: str) -> Array:
    labels = default if given is None else np.asarray(given).astype(str).ravel()
    if len(labels) != len(default):
        raise InputError(f"`{name}` has {len(labels):,} labels for {len(default):,} neurons.")
    return labels


def _shared_bases(parts: list[Session]) -> tuple[list[Basis], list[Array]]:
    """The variables' bases, then the covariates'; and each sample's row in those, or -1."""
    if len(parts[0].variables) < 2:
        raise InputError("Modularity compares variables, so it needs at least two.")
    if any(np.isinf(part.activity).any() for part in parts):
        raise InputError("The activity has infinite values. Drop those samples.")
    lengths = [len(part.activity) for part in parts]
    given = [(name, [p.variables[name] for p in parts], 1.0) for name in parts[0].variables]
    for name in parts[0].covariates:
        given.append((name, [part.covariates[name] for part in parts], COVARIATE_DETAIL))
    pooled = [pool(name, values, lengths) for name, values, _ in given]
    is_known = ~np.hstack([pd.isna(np.asarray(each.values)) for each in pooled]).any(axis=1)
    if not is_known.any():
        raise InputError("Every sample has a missing value in some variable or covariate.")
    rows = np.split(np.where(is_known, is_known.cumsum() - 1, -1), np.cumsum(lengths)[:-1])
    recorded = [
        (~np.isnan(p.activity))[own >= 0].sum(0) for p, own in zip(parts, rows, strict=True)
    ]
    typical = int(np.median(np.concatenate(recorded)))
    return [
        Basis(replace(each, values=np.asarray(each.values)[is_known]), name, typical, detail)
        for each, (name, _, detail) in zip(pooled, given, strict=True)
    ], rows


def _fit_sessions(
    parts: list[Session], rows: list[Array], terms: Terms, order: Order, seed: int
) -> Arrays:
    """Every neuron's results, with NaN for those that can't be fitted."""
    *firsts, total = np.cumsum([0, *(part.activity.shape[1] for part in parts)])
    results: Arrays = {"left_out": np.full(total, "", dtype=object)}
    results |= {name: np.zeros(total, dtype=int) for name in ("samples", "artefacts")}
    refusals: list[Unidentifiable] = []
    for part, own, first in zip(parts, rows, firsts, strict=True):
        places = np.arange(len(own))
        if order != "time":
            places = np.random.default_rng(seed).permutation(places)
        for samples, columns in same_samples(~np.isnan(part.activity) & (own >= 0)[:, None]):
            results["samples"][first + columns] = len(samples)
            activity = part.activity[np.ix_(samples, columns)]
            folds = places[samples].argsort().argsort() * FOLDS // max(len(samples), 1)
            try:
                for chunk, values in _fit(activity, terms, own[samples], folds, order):
                    for name, value in values.items():
                        if name not in results:
                            results[name] = np.full((total, *value.shape[1:]), np.nan, value.dtype)
                        results[name][first + columns[chunk]] = value
            except Unidentifiable as refusal:
                results["left_out"][first + columns] = refusal.status
                refusals.append(refusal)
    if refusals and (results["left_out"] != "").all():
        raise max(refusals, key=lambda refusal: type(refusal) is not Unidentifiable)
    return results


def _fit(
    activity: Array, terms: Terms, rows: Array, folds: Array, order: Order
) -> Iterator[tuple[Array, Arrays]]:
    """The results for neurons with the same samples, a few neurons at a time."""
    if len(rows) < LEAST_SAMPLES:
        raise Unidentifiable(f"{len(rows)} samples are too few to tell tuning from noise.")
    blocked = diagnostics.blocked_variable(terms, rows) if order == "time" else None
    in_time = order == "time" and blocked is None
    model = make_model(terms, rows, in_time)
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
    if is_noisy and (is_lone := leverage(model.span) > LONE).any():
        kept = leverage(model.span[:, : model.ends[1]]) <= LONE
        if kept.sum() < LEAST_SAMPLES:
            raise Unidentifiable(f"{len(rows)} samples leave no repeats to measure the noise.")
        activity, rows, folds = activity[kept], rows[kept], folds[kept]
        model = make_model(terms, rows, in_time, is_lone[kept])
    carries_over = np.zeros(activity.shape[1], dtype=bool)
    if is_noisy and order == "interleaved":
        clipped, _ = diagnostics.clip_artefacts(activity, model, folds)
        carries_over = diagnostics.refuse_autocorrelated(clipped, terms, rows, model)
    noise_model, cells = NoiseModel(model, in_time), diagnostics.finest_cells(terms)
    # The fit makes residuals disagree by this much, for noise of unit variance.
    from_fit = diagnostics.agreement(model.span, cells, rows, folds).sum(axis=0)
    for chunk in chunks:
        values, artefacts = diagnostics.clip_artefacts(activity[:, chunk], model, folds)
        events = (values != np.median(values, axis=0)).sum(axis=0)
        left = residual(values, model.span[:, : model.ends[0]])
        reasons = {
            "constant": events == 0,
            "nearly constant": events < (LEAST_EVENTS if is_noisy else 1),
            "too autocorrelated for sorted trials": carries_over[chunk],
            "follows the covariates alone": left.var(axis=0) <= NOISELESS * values.var(axis=0),
        }
        left_out = np.select(list(reasons.values()), list(reasons), "")
        yield chunk, {"left_out": left_out, "samples": np.array(len(rows)), "artefacts": artefacts}
        kept = left_out == ""
        noise = Noise(noise_model, left[:, kept])
        missed = diagnostics.agreement(noise.residuals, cells, rows, folds)
        missed += noise.level[:, None, None] * from_fit
        # The interactions' cells also show what the variables' curves miss.
        unfitted = missed[:, -1] - missed[:, : len(terms.bases)].sum(axis=1)
        yield chunk[kept], {"missed": missed[:, :-1], "unfitted": unfitted}
        yield chunk[kept], _estimates(values[:, kept], noise, terms, folds)


def _has_noise(activity: Array, model: Model) -> bool:
    centred = activity - activity.mean(axis=0, dtype=float)
    return bool((residual(centred, model.span).var(axis=0) > NOISELESS * centred.var(axis=0)).any())


def _estimates(activity: Array, noise: Noise, terms: Terms, folds: Array) -> Arrays:
    """The fields of `Tuning`, for neurons that can be fitted."""
    model, credit, main = noise.model.fit, terms.credit, slice(terms.is_main.sum())
    x, covariance = (model.reader @ noise.activity).T, noise.covariance(terms.of_coefficient)
    with_interactions = weighted_products(x, covariance, credit, noise.uncertainty(credit))
    on_main_effects = weighted_products(
        x[:, main], covariance[:, main, main], credit[:, main], noise.uncertainty(terms.parts[:-1])
    )
    products, weighting = (
        np.stack(pair, axis=1) for pair in zip(with_interactions, on_main_effects, strict=True)
    )

    parts = terms.parts
    own = x[:, None] * parts
    from_noise = 2 * np.einsum("nip,ip->ni", parts @ covariance**2, parts)
    from_signal = np.maximum(4 * (own @ covariance * own).sum(axis=2) - 2 * from_noise, 0)
    is_signed = np.where([basis.is_signed for basis in terms.bases], 1, np.nan)
    weight_variances = (model.trends @ covariance[:, main, main] * model.trends).sum(axis=2)

    by_fold = [model.reader[:, folds == k] @ noise.residuals[folds == k] for k in range(FOLDS)]
    errors = np.array(by_fold).transpose(2, 0, 1)
    biases = np.einsum("npp->np", covariance)
    errors *= np.sqrt(biases.sum(1) / np.maximum((errors**2).sum((1, 2)), 1e-300))[:, None, None]
    curves = x[:, main] @ model.to_basis * noise.scale[:, None]
    return {
        "p_values": np.where(noise.is_exact, 0, noise.p_values()),
        "variances": (x**2 - biases) @ parts.T,
        "variance_errors": np.sqrt(from_noise + from_signal),
        "weights": x[:, main] @ model.trends.T * is_signed,
        "weight_errors": np.sqrt(weight_variances) * is_signed,
        "inflation": noise.inflation(),
        "noise": np.where(noise.is_exact, 0, noise.level),
        "coefficients": x,
        "errors": errors.astype(np.float32),
        "products": products,
        "weighting": weighting,
        "means": activity.mean(axis=0)[:, None] - (curves * model.centre) @ credit[:, main].T,
        "curves": curves,
    }
