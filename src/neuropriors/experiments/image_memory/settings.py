"""Image memory's settings."""

from neuropriors.study.memory.settings import Solver, Tolerances
from neuropriors.study.settings import TrainedExperiment


class Settings(TrainedExperiment):
    train: Solver
    measure: Tolerances
