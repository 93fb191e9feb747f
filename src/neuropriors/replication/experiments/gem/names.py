"""The encodings and the image sets by name. Light enough for settings to import."""

from typing import Literal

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
