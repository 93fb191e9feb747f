"""`neuropriors.Recording`: the data, with the analysis as a method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from neuropriors.analysis import outputs
from neuropriors.analysis.result import Measurement
from neuropriors.analysis.scoring import score
from neuropriors.analysis.time_course import TimeCourse
from neuropriors.data.recording import RecordingData
from neuropriors.inputs import check_seed, names_of


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Recording(RecordingData):
    """Neurons' activity beside a task's variables, as `neuropriors.load` read them.

    Attributes
    ----------
    samples : DataFrame
        A row for each trial, or moment of behaviour, with every column of the table. Sessions
        follow one another, each in the order of time.
    activity : ndarray of shape (samples, neurons)
        Spike counts or mean traces over the whole window. NaN where a neuron was not recorded.
    neurons : DataFrame
        A row for each neuron, indexed by name, with the labels that `by` can name.
    notes : list of str
        What was left out, and how the files were read.
    """

    def measure(
        self,
        *,
        by: Any = None,
        covariates: Sequence[str] = (),
        interleaved: bool = False,
        bins: int | None = None,
        versus: Sequence[str] = (),
        out: str | PathLike[str] | None = None,
        seed: int = 0,
    ) -> Measurement:
        """Score how modular the neurons are, from 0 (evenly mixed) to 1 (a variable a neuron).

        Parameters
        ----------
        by : array-like of shape (neurons,), DataFrame, str or list of str, optional
            Each neuron's labels, such as its area, or their names in the table or file. Each group
            is also scored on its own.
        covariates : sequence of str, optional
            Columns of the table to account for first, such as running speed.
        interleaved : bool, default False
            The conditions came in random order, whatever the order of the rows.
        bins : int, optional
            Cut each numeric or circular variable with more levels into this many bins.
        versus : sequence of str, optional
            A second set of variables for the same conditions.
        out : path, optional
            A folder in which to write tables and figures.
        seed : int, default 0
            Seeds the shuffles, the resampling and the simulated references.

        Returns
        -------
        Measurement
            With `step`, a `TimeCourse`, which adds `windows`.
        """
        check_seed(seed)
        if out is not None:
            outputs.check_folder(Path(out), list(self.files))
        covariates, versus = names_of(covariates), names_of(versus)
        recording = self.complete([*covariates, *versus])

        def scored(window: int) -> Measurement:
            return score(recording, window, by, covariates, versus, bins, interleaved, seed)

        found = replace(scored(0), neurons_excluded=self.excluded or None)
        if self.windows is not None and len(self.windows) > 1:
            windows = [
                {"start": start, "stop": stop, **scored(index).to_dict()}
                for index, (start, stop) in enumerate(self.windows[1:].tolist(), 1)
            ]
            found = TimeCourse.of(found, windows)
        if out is not None:
            outputs.write(Path(out), found)
        return found
