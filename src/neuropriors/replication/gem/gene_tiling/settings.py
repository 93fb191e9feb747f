"""Settings of the gene tiling. Lengths are on a sheet that runs from -1 to 1."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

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
