"""The experiments on developmental priors, and the names and settings that they share."""

from typing import Annotated, Literal

from pydantic import Field

from neuropriors.replication.core.settings import Slice

ENCODINGS = {"direct": "direct", "random_basis": "random basis", "gem": "GEM", "sgem": "S-GEM"}

ImageName = Literal["mnist", "fashion-mnist", "digits", "letters"]

TITLES: dict[str, str] = {
    "mnist": "MNIST",
    "fashion-mnist": "Fashion-MNIST",
    "digits": "5,000 of MNIST's digits (stand-in for MNIST)",
    "letters": "drawn letters (stand-in for Fashion-MNIST)",
}
STAND_INS = frozenset({"digits", "letters"})

SIDE = 28
CLASSES = 10


class Data(Slice):
    images: ImageName


class Measure(Slice):
    solved_above: Annotated[float, Field(ge=0, lt=1)]  # a classifier's final test accuracy
