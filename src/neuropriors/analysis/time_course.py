"""The score in each window of time."""

from dataclasses import dataclass, fields
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from neuropriors.analysis.result import Measurement

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ALL = "all neurons"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TimeCourse(Measurement):
    """A `Measurement` of the whole span, with one of each step through it.

    Attributes
    ----------
    windows : list of dict
        Each window's `start` and `stop`, in seconds, and the keys of its own measurement.

    Examples
    --------
    >>> import numpy as np
    >>> from neuropriors import measure
    >>> trials = pd.DataFrame({"a": [0, 0, 1, 1] * 2, "b": [0, 1] * 4})
    >>> early, late = trials[["a", "b"]], trials[["a", "b"]] @ np.ones((2, 2))
    >>> binned = np.dstack([early, late])
    >>> found = measure(trials, ["a", "b"], binned, bin_width=1, window=(0, 2), step=1)
    >>> found.to_frame()[["start", "stop", "score"]].round(2)
       start  stop  score
    0    0.0   1.0    1.0
    1    1.0   2.0    0.0
    """

    windows: list[dict[str, Any]]

    @classmethod
    def of(cls, whole: Measurement, windows: list[dict[str, Any]]) -> "TimeCourse":
        """The whole span's measurement, with its windows."""
        return cls(**{key.name: getattr(whole, key.name) for key in fields(whole)}, windows=windows)

    def to_frame(self) -> pd.DataFrame:
        """A row for each window and group, after one for all its neurons."""
        rows = [
            {
                "start": window["start"],
                "stop": window["stop"],
                "group": label,
                "score": each["score"],
                **dict(zip(("low", "high"), each["interval"] or (None, None), strict=True)),
                **each["reference"],
                "neurons_used": each["neurons_used"],
                "neurons_total": each["neurons_total"],
            }
            for window in self.windows
            for label, each in [(ALL, window), *window["groups"].items()]
        ]
        return pd.DataFrame(rows).astype(
            dict.fromkeys(["score", "low", "high", *self.reference], float)
        )

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """Draw each group's score over time, and save the figure to any `path`."""
        # Matplotlib takes as long to import as all the rest.
        from neuropriors.analysis.time_plot import draw_time_course
        from neuropriors.plotting.theme import user_figure

        return user_figure(lambda: draw_time_course(self.to_frame()), path)
