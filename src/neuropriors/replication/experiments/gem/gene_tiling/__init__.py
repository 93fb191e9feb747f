"""Four Gaussian genes and their wiring rules give a tiling and filters (gem Fig. S1)."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Experiment, Slice

Width = Annotated[float, Field(ge=0.1, le=10)]


class Measure(Slice):
    offset: Annotated[PositiveFloat, Field(le=1)]  # the genes' centres are at (±offset, ±offset)
    width: Width  # their standard deviation
    other_widths: tuple[Width, ...]  # show how far the result depends on that choice
    resolution: Annotated[int, Field(ge=6)]  # points along a side of the sheet
    cells_per_side: PositiveInt  # of the sample in the picture


class Settings(Experiment):
    measure: Measure


MANIFEST = Manifest(
    analyses={
        "tiling": Analysis(
            maps="The chance that a cell at one place has one gene, or meets one rule.",
            cells="One sampled cell: its place, and the genes that it expresses.",
            regions="One rule at one width of the genes: where its region lies.",
        )
    },
    panels={
        "s1a": Panel(
            "Cell types as layers",
            "A diagram. Coarse cell types, such as lineage gives, set a neuron's place in a "
            "processing hierarchy. Genes then tell the cells of one layer apart.",
            tables=(),
            size=(2.3, 3.4),
        ),
        "s1b": Panel(
            "Four spatial genes",
            "Four Gaussian genes over one layer (shading). Each cell expresses each gene with "
            "the Gaussian's value as its probability.",
            tables=("maps", "cells"),
            size=(2.8, 3.4),
        ),
        "s1c": Panel(
            'A tiling from "and" rules',
            "The chance that a cell expresses exactly the named genes. The black line bounds the "
            "region above half of the rule's peak, the dot is its centre, and the grey lines are "
            "the 3 × 3 tiling.",
            tables=("maps", "regions"),
            size=(3.7, 3.4),
        ),
        "s1d": Panel(
            'Filters from "or" rules',
            "The chance that a cell meets each rule. The black line bounds the region above half "
            "of the rule's peak. Beside each map is the best of ten sides, diagonals and "
            "triangles, with its overlap (intersection over union).",
            tables=("maps", "regions"),
            size=(2.1, 3.4),
        ),
    },
    claim_tables=("regions",),
    resources=Resources(mem_mb=500, minutes=2),
    score=Score("regions", "overlap", "overlap with the stated region", ("family",), "drawn"),
)
