"""A recording, whatever it was read from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.design import Design, Variable
from neuropriors.data.options import MAX_VALUES
from neuropriors.data.selection import (
    Selection,
    Variables,
    Where,
    columns_of,
    read_design,
    read_variables,
)
from neuropriors.data.sessions import TRIAL
from neuropriors.errors import InputError, did_you_mean
from neuropriors.inputs import as_array, check_row_order, names_of
from neuropriors.io.cells import name_key, show_value
from neuropriors.io.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Part:
    """Neurons that were recorded on the same samples: as a rule, one session."""

    rows: Array  # positions in `samples`, in the order in which they were recorded
    columns: Array  # positions in `neurons`
    activity: Array  # windows x rows x columns; NaN where a neuron was not observed
    session: str  # '' if the sessions have no names


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RecordingData:
    """What `neuropriors.Recording` holds. The analysis reads this, and adds `measure` to it."""

    parts: tuple[Part, ...]  # every sample and every neuron is in just one
    neurons: pd.DataFrame
    design: Design  # with a trial for each sample; its rows are those of `table`
    windows: Array | None  # (windows, 2), in seconds: the whole span, then each step
    in_time: bool  # whether the samples are moments of behaviour, and not trials
    rows_used: int  # of the table, which in a long one outnumber the samples
    rows_dropped: int  # for a missing value
    excluded: dict[str, int]  # neurons that were left out for their quality or rate, by reason
    notes: list[str]
    options: dict[str, Any]  # the arguments of `load`, as JSON can hold them
    files: tuple[Path, ...]  # and folders, that were read
    table: Table  # before `where`, and without a wide table's neurons
    selection: Selection
    unshared: frozenset[str]  # columns of a long table that differ between a trial's neurons
    given: pd.Index  # the neurons' names in their sources, before any was left out
    origins: Array  # each neuron's position in `given`

    @cached_property
    def samples(self) -> pd.DataFrame:
        """A row for each trial or moment, with the table's columns, in the order of time."""
        table = self.table.take(self.design.rows)
        frame = table.typed([name for name in table.usable if name not in self.unshared])
        if "session" in self.neurons and not table.has("session"):
            sizes = [len(part.rows) for part in self.parts]
            frame["session"] = np.repeat([part.session for part in self.parts], sizes)
        return frame

    @cached_property
    def activity(self) -> Array:
        """Samples x neurons, over the whole window. NaN where a neuron was not recorded."""
        return self.activity_in(0)

    def activity_in(self, window: int) -> Array:
        """Samples x neurons, in one of `windows`. `parts` holds the same without the padding."""
        if len(self.parts) == 1:
            return self.parts[0].activity[window]
        shape = len(self.design.rows), len(self.neurons)
        if shape[0] * shape[1] > MAX_VALUES:
            raise InputError(f"An array of shape {shape} is too large. Use the recording's parts.")
        activity = np.full(shape, np.nan)
        for part in self.parts:
            activity[np.ix_(part.rows, part.columns)] = part.activity[window]
        return activity

    def take(self, is_kept: Array) -> Self:
        """The samples where a mask is true, and the neurons of the parts that still have any."""
        parts = [part for part in self.parts if is_kept[part.rows].any()]
        columns = np.sort(np.concatenate([part.columns for part in parts]))
        position = np.cumsum(is_kept) - 1
        for at, part in enumerate(parts):
            own = is_kept[part.rows]
            rows, activity = position[part.rows[own]], part.activity[:, own]
            parts[at] = Part(rows, np.searchsorted(columns, part.columns), activity, part.session)
        return replace(
            self,
            parts=tuple(parts),
            design=self.design.take(is_kept),
            neurons=self.neurons.iloc[columns],
            origins=self.origins[columns],
        )

    def complete(self, variables: Variables) -> Self:
        """Without the samples that lack a value of any of these variables, which are counted."""
        found = read_variables(self._table_of(variables), self.selection, variables)
        if not found.dropped:
            return self
        rows = found.dropped
        if self.options["long"]:  # a sample is a row for each neuron
            rows = round(self.rows_used * found.dropped / len(self.design.rows))
        return replace(
            self.take(np.isin(range(len(self.design.rows)), found.rows)),
            rows_used=self.rows_used - rows,
            rows_dropped=self.rows_dropped + rows,
            notes=[*self.notes, *found.notes],
        )

    def variables_of(self, variables: Variables) -> list[Variable]:
        """Any variables on the samples, read as a task's are. They must be `complete`."""
        found = read_variables(self._table_of(variables), self.selection, variables)
        if found.dropped:
            raise InputError(f"Every trial needs a value. {' '.join(found.notes)}")
        return list(found.variables)

    def design_of(self, variables: Variables) -> Design:
        """Another set of variables, on those of the samples that have them."""
        selection = replace(self.selection, variables=variables, filters=())
        return read_design(self._table_of(variables), selection)

    def unfiltered_design(self, where: Where = ()) -> Design:
        """The design that the animal met: before the `where` of `load`, and with only this one."""
        filters = Selection.of((), where=where).filters
        selection, table = replace(self.selection, filters=filters), self.table
        shared = [name for name in table.usable if name not in self.unshared]
        if self.options["long"] and any(TRIAL.fullmatch(name_key(name)) for name in shared):
            # A trial counts once, and not for each neuron. Row numbers start again in each file.
            file = np.cumsum(np.diff(table.cells.index.get_level_values(-1), prepend=0) < 0)
            trials = table.cells[shared].set_index(file).reset_index()
            table = table.take(~trials.duplicated().to_numpy())
        return read_design(table, selection)

    def labels(self, by: Any) -> pd.DataFrame:
        """A row of text for each neuron, from the names of labels or from their values.

        A name is a column of `neurons`, or one of `samples` that has one value in each session.
        """
        if by is None or isinstance(by, str):
            by = names_of(by)
        is_words = isinstance(by, list | tuple) and all(isinstance(each, str) for each in by)
        is_names = is_words and len(set(by)) == len(by)
        if is_names and len(by) in (len(self.neurons), len(self.given)):
            known = set(map(name_key, [*self.neurons, *self.table.columns]))
            is_names = all(name_key(name) in known for name in by)
        if is_names:
            labels = {name: self._label(name) for name in by}
        elif isinstance(by, Mapping) and all(map(np.isscalar, by.values())):
            labels = {"group": self._matched(pd.Series(by))}
        elif isinstance(by, Mapping | pd.DataFrame):
            labels = {str(name): self._matched(values) for name, values in by.items()}
        else:
            labels = {"group": self._matched(by)}
        texts = {name: list(map(show_value, values.tolist())) for name, values in labels.items()}
        return pd.DataFrame(texts, index=self.neurons.index)

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """Draw the variables and the activity as they were read, and save that to any `path`."""
        # Matplotlib takes as long to import as all the rest.
        from neuropriors.plotting.recording import draw_recording

        columns = columns_of(self.table, self.selection.variables)
        parts = [(part.rows, part.columns, part.activity[0]) for part in self.parts]
        unit = "sample" if self.in_time else "trial"
        return draw_recording(self.samples[columns], parts, unit, path)

    def __repr__(self) -> str:
        return "\n".join([f"<{self._title()}>", *self._summary(), *self.notes])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(line)}</li>" for line in [*self._summary(), *self.notes])
        tables = (each.to_html(max_rows=6, max_cols=12) for each in (self.samples, self.neurons))
        return f"<p><b>{escape(self._title())}</b></p><ul>{items}</ul>{''.join(tables)}"

    def _title(self) -> str:
        counts = {
            "sample" if self.in_time else "trial": len(self.design.rows),
            "neuron": len(self.neurons),
            "session": len({part.session for part in self.parts}),
        }
        words = (f"{count:,} {noun}{'s' if count > 1 else ''}" for noun, count in counts.items())
        return f"Recording: {', '.join(words)}"

    def _summary(self) -> list[str]:
        names = list(self.neurons.index)
        shown = names if len(names) <= 4 else [*names[:2], "...", *names[-2:]]
        lines = [f"  {variable.name}: {variable.describe()}" for variable in self.design.variables]
        lines.append(f"  neurons: {', '.join(shown)}")
        if len(self.neurons.columns):
            lines.append(f"  their labels: {', '.join(self.neurons.columns[:12])}")
        if self.windows is not None:
            (start, stop), steps = self.windows[0], len(self.windows) - 1
            event, cut = "+".join(self.table.clock), f", in {steps} steps" if steps else ""
            lines.append(f"  window: {start:g} to {stop:g} s from {event or 'the first bin'}{cut}")
        return lines

    def _table_of(self, variables: Variables) -> Table:
        """The table with a row for each sample, in which these variables must mean something."""
        for name in self.unshared.intersection(columns_of(self.table, variables)):
            raise InputError(f"{name!r} differs between neurons on one trial, so it is no trial's.")
        return replace(self.table.take(self.design.rows), notes=())

    def _label(self, name: str) -> Array:
        own = {name_key(column): column for column in self.neurons}
        for key in name, name.replace("/", "."), re.split("[./]", name)[-1]:  # as in struct.field
            if name_key(key) in own:
                return self.neurons[key if key in self.neurons else own[name_key(key)]].to_numpy()
        if not self.table.has(name):
            known = f"They have {', '.join(self.neurons.columns[:30]) or 'none'}."
            hint = (
                did_you_mean(name, self.neurons) if own else "In Python, `by` takes their values."
            )
            if any(file.suffix.lower() in (".npz", ".mat") for file in self.files):
                hint += " An array that holds objects is not read: use .astype(str) or cellstr()."
            raise InputError(f"The neurons have no label {name!r}. {known} {hint}")
        cells = self.table.take(self.design.rows).text(name).to_numpy()
        labels = np.empty(len(self.neurons), dtype=object)
        for part in self.parts:
            if len(set(cells[part.rows])) > 1 or self.table.find(name) in self.unshared:
                raise InputError(
                    f"A neuron has several values of {name!r}, and a label needs one. If they are "
                    f"different neurons, add `session={[name]}`."
                )
            labels[part.columns] = cells[part.rows[0]]
        return labels

    def _matched(self, values: Any) -> Array:
        """A label for each neuron: by name from a Series, and otherwise by position."""
        positions = pd.RangeIndex(len(self.given))
        if isinstance(values, pd.Series) and not values.index.equals(positions):
            named = values.rename(str)
            is_nameless = self.given.equals(positions.map(str)) and len(values) == len(positions)
            if is_nameless and not values.index.equals(self.neurons.index):
                check_row_order(neurons=positions.to_series(), by=values)
                return values.to_numpy()[self.origins]
            for names in self.neurons.index, self.given[self.origins]:
                if named.index.is_unique and names.isin(named.index).all():
                    return named.reindex(names).to_numpy()
            raise InputError(
                "`by` is indexed by name, so its index must hold each neuron once. "
                f"They are called {', '.join(self.neurons.index[:3])} and so on."
            )
        if self.options["long"]:
            raise InputError("With `long`, `by` needs a column's name, or a Series by neuron.")
        array = as_array(values, "by")
        if array.size in array.shape and array.size in (len(self.given), len(self.neurons)):
            return array.ravel()[self.origins if array.size == len(self.given) else slice(None)]
        raise InputError(
            f"`by` has shape {array.shape}, and needs a label for each of the "
            f"{len(self.neurons):,} neurons."
        )
