"""When nonnegative, energy-efficient neurons specialise: exact verdicts and optimal codes."""

from neuropriors.theory.energy import Optimum, optimum
from neuropriors.theory.verdict import Mixing, Prediction, mixing, predict

__all__ = ["Mixing", "Optimum", "Prediction", "mixing", "optimum", "predict"]
