"""`neuropriors.Recording`: the data, with the analysis as a method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from neuropriors.analysis.outputs import earlier_record, write_record
from neuropriors.analysis.population import positions
from neuropriors.analysis.result import Measurement
from neuropriors.analysis.scoring import Request, score_recording
from neuropriors.data.recording import RecordingData
from neuropriors.data.selection import Variables
from neuropriors.inputs import as_plain, check_seed, is_path, names_of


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
        animal: Any = None,
        task: str | None = None,
        covariates: Variables = (),
        interleaved: bool = False,
        design: Any = None,
        versus: Variables = (),
        cinfom: bool = False,
        out: str | PathLike[str] | None = None,
        examples: Sequence[str] = (),
        seed: int = 0,
    ) -> Measurement:
        """Score how modular the neurons are, from 0 (evenly mixed) to 1 (a variable a neuron).

        Parameters
        ----------
        by : array-like of shape (neurons,), DataFrame, str or list of str, optional
            Each neuron's labels, such as its area, or their names in the table or file. A Series
            is matched by the neurons' names. Each group is also scored on its own.
        animal : str or array-like of shape (neurons,), optional
            Each neuron's animal, or the name of that label. Intervals are then over animals.
        task : str, optional
            The column that names each trial's task. Each task is scored, held against its own
            design, and compared with the others.
        covariates : sequence of str, or mapping, optional
            What to account for first, named as `variables` are: ``["speed", "position=x,y"]``.
        interleaved : bool, default False
            The trials were run in random order, and the rows sorted afterwards.
        design : DataFrame, path or Forecast, optional
            The trials that the animal knows, for the theory's prediction. By default, the whole
            table, before `where`.
        versus : sequence of str, or mapping, optional
            A second set of variables, to ask which set single neurons follow.
        cinfom : bool, default False
            Also compute the paper's metric, which is slow and needs conditions that repeat.
        out : path, optional
            A folder for the tables, figures, result.json and methods.md.
        examples : sequence of str, optional
            The neurons whose tuning the figure shows, by name.
        seed : int, default 0
            Seeds the random rotations and shuffles.

        Returns
        -------
        Measurement
            Its attributes are the command's JSON keys.
        """
        covariates, versus = (
            each if isinstance(each, Mapping) else names_of(each) for each in (covariates, versus)
        )
        options = {name: as_plain(value) for name, value in locals().items() if name != "self"}
        check_seed(seed)
        examples = names_of(examples)
        positions("neuron", examples, self.neurons.index)
        inputs = [*self.files, *([Path(design)] if is_path(design) else [])]
        has_steps = self.windows is not None and len(self.windows) > 1
        if out is not None:
            earlier_record(Path(out), inputs, has_steps)  # so that a refusal comes before any work
        request = Request(by, animal, task, covariates, interleaved, design, versus, cinfom, seed)
        provenance = {
            "version": version("neuropriors"),
            "seed": int(seed),
            "options": self.options | options,
        }
        found = replace(score_recording(self, request), provenance=provenance, examples=examples)
        if out is not None:
            write_record(found, Path(out), inputs, has_steps)
        return found
