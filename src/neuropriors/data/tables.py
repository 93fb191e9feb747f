"""Activity in the table itself: a column for each neuron (wide), or a row for each (long)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from glob import escape

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.arrays import without_codes
from neuropriors.data.options import Reading, Trials
from neuropriors.data.sessions import BOOKKEEPING, session_codes, trial_numbers
from neuropriors.errors import InputError, did_you_mean
from neuropriors.io.cells import name_key
from neuropriors.io.signals import UNIT_NAMES
from neuropriors.io.table import Table

# What stands before the number in a name that is plainly a neuron's.
NEURON_STEM = re.compile(r"(neuron|unit|cell|cluster|roi|channel|ch|n|u)?s?[-.# ]?")


def neuron_columns(
    table: Table, candidates: pd.Index, patterns: list[str]
) -> tuple[list[str], list[str]]:
    """The columns that are neurons, and any note on the others.

    Without a pattern from the user, they must be the table's one family of numbered names.
    """
    if patterns and patterns != ["*"]:
        return _matching(table, candidates, patterns), []
    for name in candidates:
        if name_key(name) in UNIT_NAMES and not patterns:
            raise InputError(
                f"{table.name} has a column {name!r}, so it seems to have a row for each neuron "
                f"and trial. If so, add `long={(name, 'VALUE')}`, where VALUE is the column of "
                "activity. If each neuron has its own column, name them with `neurons='PATTERN'`."
            )
    families = _families(table, candidates)
    if not families:
        raise InputError(f"{table.name} has no column of activity. Give `activity` or `spikes`.")
    first, *rest = sorted(families, key=lambda pattern: -len(families[pattern]))
    strays = [name for pattern in rest for name in families[pattern]]
    # Beside unit_0 and unit_1, a lone pupil2 is no neuron. Beside VB01 and VB02, DA01 may be.
    is_plain = NEURON_STEM.fullmatch(name_key(first.partition("*")[0])) and len(strays) == len(rest)
    is_dominant = 4 * len(strays) <= len(families[first]) and "*" not in "".join(rest)
    if not (patterns or ("*" in first and (is_plain or is_dominant))):
        listed = _some([f"{pattern!r} ({len(families[pattern]):,})" for pattern in [first, *rest]])
        if _matching(table, candidates, [first]) != families[first]:  # n* would take 'nose' too
            first = first.replace("*", "[0-9]*")
        raise InputError(
            f"Which columns of {table.name} are neurons? It has numbers in {listed}. Name them, as "
            f"in `neurons={[first]}`, or take all of those with `neurons='*'`."
        )
    is_neuron = candidates.isin([*families[first], *(strays if patterns else [])])
    names, others = list(candidates[is_neuron]), list(map(repr, candidates[~is_neuron]))
    if unnamed := (table.cells.iloc[:, 1:].filter(regex="^$") != "").any().sum():
        others.insert(0, f"{unnamed:,} columns with no name")
    note = f"The neurons are {len(names):,} columns from {names[0]!r} on, and not {_some(others)}."
    return names, [note] if others else []


def _families(table: Table, candidates: pd.Index) -> dict[str, list[str]]:
    """The columns of numbers that may be neurons, by their names with * for the number."""
    usable = pd.Index(table.usable).intersection(candidates)
    values, is_word = table.take(np.arange(min(len(table), 200))).parse(usable, booleans=True)
    numeric = set(usable[is_word.sum(axis=0) <= (~np.isnan(values)).sum(axis=0)])
    families = defaultdict(list)
    for name in candidates:
        if not BOOKKEEPING.fullmatch(name_key(name)):
            # A last letter, as in 01A and 01B, is part of the number.
            families[re.sub(r"(?s)\d(.*\d)?(.$)?", "*", escape(name))].append(name)
    # Text among a family's numbers stays in it, and is refused when it is read.
    return {pattern: names for pattern, names in families.items() if numeric.intersection(names)}


def from_wide(trials: Trials) -> Reading:
    """A row a trial, and a column for each neuron."""
    trials.options.refuse_past_limits(len(trials.rows), len(trials.neurons))
    activity = _activity(trials, trials.neurons)
    return Reading(np.arange(len(activity)), activity[None], pd.DataFrame(index=trials.neurons))


def from_long(trials: Trials) -> list[Reading]:
    """A reading for each set of neurons that share their trials.

    A column with one value for each neuron is a label of the neurons.
    """
    table, options = trials.used, trials.options
    neuron, value = map(table.find, options.long)
    values = _activity(trials, [value])[:, 0]
    name_codes, names = table.codes(neuron)
    if "" in names:
        raise InputError(
            f"{table.describe_cell(neuron, int((names[name_codes] == '').argmax()))}, so the row "
            "belongs to no neuron. Fill it in, or delete the row."
        )
    session, sessions = session_codes(trials)
    unit = pd.factorize(session * len(names) + name_codes)[0]
    first = np.unique(unit, return_index=True)[1]
    if len(first) == len(table):
        raise InputError(
            f"Every row of {table.name} has a different {neuron!r}. In `long=('NEURON', 'VALUE')`, "
            "NEURON is the column that says whose activity a row holds."
        )
    numbers = trial_numbers(trials, unit)

    columns = {name: table.codes(name) for name in table.usable if name not in (neuron, value)}
    labels = {
        name: texts[codes[first]]
        for name, (codes, texts) in columns.items()
        if (codes == codes[first][unit]).all()
    }
    neurons = pd.DataFrame(labels, index=names[name_codes[first]])
    named = [name for name in labels if re.fullmatch("session(id)?", name_key(name))]
    if not options.session and len(named) == 1 and named[0] in trials.others:
        session, sessions = columns[named[0]]

    # Neurons can share a trial if they agree in all that the analysis will ask of it.
    asked = [columns[name][0] for name in trials.analysed if name in columns]
    kind = pd.Series(unit).groupby([trials.condition, *asked]).ngroup().to_numpy()
    readings, standing_for = [], np.arange(len(table))
    for rows, trial in _shared_trials(session, unit, kind, numbers):
        column, units = pd.factorize(unit[rows], sort=True)
        own = rows[np.unique(trial, return_index=True)[1]]
        options.refuse_past_limits(len(own), len(units))
        activity = np.full((1, len(own), len(units)), np.nan)
        activity[0, trial, column], standing_for[rows] = values[rows], own[trial]
        name = sessions[session[rows[0]]] if len(sessions) > 1 or options.session else ""
        readings.append(Reading(own, activity, neurons.iloc[units], session=name))
    unshared = {
        name for name, (codes, _) in columns.items() if (codes != codes[standing_for]).any()
    }
    return [replace(each, unshared=frozenset({neuron, value, *unshared})) for each in readings]


def _activity(trials: Trials, columns: list[str]) -> Array:
    values = replace(trials.used, missing=trials.options.missing).numbers(columns)
    return without_codes(values, f"The activity in {trials.table.name}", trials.options)


def _shared_trials(
    session: Array, unit: Array, kind: Array, numbers: Array | None
) -> Iterator[tuple[Array, Array]]:
    """The rows of neurons that were recorded together, and each row's place among their trials."""
    for rows in pd.Series(unit).groupby(session).indices.values():
        if numbers is not None:
            _, first, trial = np.unique(numbers[rows], return_index=True, return_inverse=True)
            is_once = pd.Index(unit[rows] * len(first) + trial).is_unique
            if is_once and (kind[rows] == kind[rows[first]][trial]).all():
                yield rows, trial
                continue
            rows = rows[np.argsort(numbers[rows], kind="stable")]
        sequences = defaultdict(list)
        for own in pd.Series(rows).groupby(unit[rows]).indices.values():
            sequences[kind[rows[own]].tobytes()].append(rows[own])
        for members in sequences.values():
            yield np.concatenate(members), np.tile(np.arange(len(members[0])), len(members))


def _matching(table: Table, candidates: pd.Index, patterns: list[str]) -> list[str]:
    found: set[str] = set()
    for pattern in patterns:
        matches = [name for name in candidates if fnmatchcase(name.casefold(), pattern.casefold())]
        if not matches:
            raise InputError(
                f"No column of {table.name} matches `neurons={pattern!r}`, in which * stands for "
                f"any text, as in 'unit_*'. {did_you_mean(pattern, candidates[:1000])}"
            )
        found.update(matches)
    return [name for name in candidates if name in found]


def _some(items: list[str], most: int = 12) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
