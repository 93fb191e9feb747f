"""The question under both the verdict and the optimum: how large can w'Fw / h(w)^2 be?

The problem is NP-hard, so the search has limits. They count operations, not seconds, and the same
input gives the same answer on a busy machine. A unit of work is of the order of a nanosecond.
"""

from dataclasses import dataclass

import numpy as np

from neuropriors.arrays import Array
from neuropriors.theory.ascent import SHELL, ascend
from neuropriors.theory.polytope import SILENT, STEP_WORK, Polytope, in_order, interior_peaks
from neuropriors.theory.sources import Sources

# Ratios that differ by less than this, relatively, are equal.
TOLERANCE = 1e-8
ROUNDING = 1e-11

EXACT_WORK = 800_000_000
ASCENT_WORK = 200_000_000
STARTS = 24
CALL_WORK = 600_000


@dataclass(frozen=True)
class Found:
    neurons: Array
    """The neurons met whose ratio is at least 1, best first, scaled to need a bias of 1."""
    ratios: Array
    bound: float
    """No neuron has a ratio above this, which is at least 1 and may be infinite."""

    @property
    def ratio(self) -> float:
        return float(self.ratios.max(initial=1))


class NeuronSearch:
    """Searches one set of sources under any number of forms, and keeps the geometry it learns."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        # The geometry is done on whitened samples, where one tolerance suits every direction.
        self._cholesky = np.linalg.cholesky(sources.covariance)
        self._whiten = np.linalg.inv(self._cholesky)
        self._points = (self._whiten @ sources.points.T).T
        self._polytope = Polytope(self._points)
        self._random = np.random.default_rng(0)
        self._exact_work = 0
        self._tried_in_order = False
        self.ascent_work = 0
        self._other_work = 0

    @property
    def work(self) -> int:
        """All that was done so far, with an allowance for setting the lengths of known neurons."""
        return self._exact_work + self.ascent_work + self._other_work

    def above_one(self, form: Array, known: Array) -> Found:
        """The neurons with the largest ratios. If a limit is met, it climbs from those `known`."""
        form = self._whiten @ form @ self._whiten.T
        self._other_work += CALL_WORK + 10 * len(known) ** 3
        met, best, bound = self._exactly(form)
        if self._exact_work >= EXACT_WORK and not self._tried_in_order:
            self._tried_in_order = True
            self._other_work += EXACT_WORK // 2
            if whole := in_order(self._points, EXACT_WORK // 2):
                self._polytope, self._exact_work = whole, EXACT_WORK // 2
                met, best, bound = self._exactly(form)
        if bound > best * (1 + TOLERANCE):
            starts = self._starts(form, met, known @ self._cholesky)
            peaks, work = ascend(self._points, form, starts, ASCENT_WORK)
            self.ascent_work += work + len(self._points) * len(peaks)
            met = np.vstack([met, self._unit_bias(peaks)])
            met = met[np.unique(met.round(9), axis=0, return_index=True)[1]]
        ratios = np.vecdot(met @ form, met)
        order = np.argsort(-ratios)[: (ratios >= 1 - TOLERANCE).sum()]
        return Found(met[order] @ self._whiten, ratios[order], float(ratios.max(initial=bound)))

    def _exactly(self, form: Array) -> tuple[Array, float, float]:
        """Cut off the polytope's highest point until that point is a nonnegative neuron.

        Gives the neurons met on the way, the best of their ratios, and a bound on all ratios.
        """
        polytope = self._polytope
        heights, rays = polytope.heights(form), polytope.rays[polytope.checked]
        met = list(rays[:, 1:] / rays[:, :1])
        best = heights[polytope.checked].max(initial=1)
        while True:
            unchecked = np.where(polytope.checked, -np.inf, heights)
            top = unchecked.argmax()
            at_vertex = unchecked[top] >= best * (1 - TOLERANCE)
            if at_vertex and self._exact_work < EXACT_WORK:
                ray = polytope.rays[top]
            elif np.isinf(heights).any():
                bound = np.inf
                break
            else:
                floor = max(best, heights.max()) * (1 + ROUNDING)
                peaks, bound, work = interior_peaks(polytope, form, floor)
                self._exact_work += work
                if not len(peaks):
                    break
                ray = np.concatenate([[1], peaks[0]])
                ray, at_vertex = ray / np.linalg.norm(ray), False

            activity = self._points @ ray[1:]
            lowest = activity.argmin()
            self._exact_work += STEP_WORK // 2 + self._points.size // 2 + 2 * polytope.rays.size
            met.append(ray[1:] / -activity[lowest])
            best = max(best, met[-1] @ form @ met[-1])
            nonnegative = ray[0] + activity[lowest] >= -10 * SILENT
            if not at_vertex and (nonnegative or self._exact_work >= EXACT_WORK):
                met.extend(self._unit_bias(peaks[1:STARTS]))
                break
            if nonnegative:
                polytope.checked[top] = True
            else:
                cutting = polytope.cut(self._points[lowest])
                self._exact_work = EXACT_WORK if cutting is None else self._exact_work + cutting
                heights = polytope.heights(form)
        return np.reshape(met, (-1, len(form))), best, bound

    def _unit_bias(self, neurons: Array) -> Array:
        return neurons / self._sources.bias(neurons @ self._whiten)[:, None]

    def _starts(self, form: Array, met: Array, known: Array) -> Array:
        """By turns: a known neuron, a promising sum of two, a neuron met, and a random one."""
        first, second = self._random.integers(len(known), size=(2, 16 * STARTS))
        jitter = 1e-2 * self._random.standard_normal((len(first), len(form)))
        known = known / np.linalg.norm(known, axis=1, keepdims=True)
        sums = known[first] + self._random.choice([-1, 1, 1], (len(first), 1)) * known[second]
        sums += jitter
        some = self._points[:: 1 + len(self._points) // SHELL]
        promise = np.vecdot(sums @ form, sums) / (sums @ some.T).min(axis=1) ** 2
        kinds = (
            self._random.permutation(known)[:STARTS],
            sums[np.argsort(-promise)[: STARTS // 2]],
            met[np.argsort(-np.vecdot(met @ form, met))[: STARTS // 4]],
            self._random.standard_normal((STARTS // 2, len(form))),
        )
        turn = np.concatenate([np.arange(len(kind)) for kind in kinds])
        return np.vstack(kinds)[np.argsort(turn, kind="stable")]
