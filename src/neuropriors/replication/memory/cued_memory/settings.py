"""Cued memory's settings."""

from neuropriors.replication.core.settings import TrainedExperiment
from neuropriors.replication.memory.settings import Solver, Tolerances


class Settings(TrainedExperiment):
    train: Solver
    measure: Tolerances
