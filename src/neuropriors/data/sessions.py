"""Which rows of a table are one session's trials, each once, and in what order they were run."""

import re

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.design import Design
from neuropriors.data.options import Reading, Trials
from neuropriors.errors import InputError
from neuropriors.io.cells import name_key

NUMBERED = "s?(id|n|nr|no|num|number|idx|index|name|label)?"
TRIAL = re.compile(r"trials?(id|n|nr|no|num|number|idx|index|count|#|\.thisn)?")
TIME_BIN = re.compile(f"(time|timebin|bin|frame|timepoint|t){NUMBERED}")
SESSION = re.compile(
    "(session|sess?|recording|rec|day|date|file|experiment|eid|pid|subject|subj?|participant"
    f"|patient|animal|mouse|rat|monkey|bird|fish|fly|worm){NUMBERED}"
)
# A long table's names may also start again under each of these.
PLACE = re.compile(
    "(brain)?(area|region|hemisphere|site|probe|insertion|shank|tetrode|electrode|channel|plane"
    f"|fov){NUMBERED}"
)
# These divide one session into stretches.
STRETCH = re.compile(
    f"(block|run|rep|repeat|repetition|task|phase|epoch|context|rule|condition|half){NUMBERED}"
)
# None of these is a neuron, and nor is the index that pandas saves.
BOOKKEEPING = re.compile(
    "|".join(kind.pattern for kind in (TRIAL, TIME_BIN, SESSION, STRETCH))
    + r"|unnamed:\d+|indexlevel\d+|index"
)
LEAST_TRIALS = 10  # of what might be a session
# Rows are copies if chance would make them equal less often than this.
CHANCE = 1e-9


def session_codes(trials: Trials) -> tuple[Array, Array]:
    """Each row's place among the sessions, and their names. Without `session`, that is ''."""
    if not trials.options.session:
        return np.zeros(len(trials.rows), dtype=int), np.array([""], dtype=object)
    first, *others = map(trials.used.text, trials.options.session)
    return pd.factorize((first.str.cat(others, sep="/") if others else first).to_numpy(object))


def sessions_of(trials: Trials) -> dict[str, Array]:
    """Each session's rows, in the order in which its trials were run."""
    series, names = session_codes(trials)
    numbers = trial_numbers(trials, series)
    order = np.arange(len(series)) if numbers is None else np.argsort(numbers, kind="stable")
    return {name: order[series[order] == at] for at, name in enumerate(names)}


def trial_numbers(trials: Trials, series: Array) -> Array | None:
    """A number for each row that puts its series in order, if the table has one.

    Rows of one `series` are taken for different trials of the same neurons. Stops if they may be
    from several sessions, or if a trial has several rows.
    """
    numbers = _times(trials, series) if trials.table.clock else _numbering(trials, series)
    # On one clock that never goes back, the same neurons were recorded throughout.
    if not (trials.options.align and pd.Index(numbers).is_monotonic_increasing):
        for name in trials.others:
            _refuse_unnamed_sessions(trials, series, name)
    return numbers


def _times(trials: Trials, series: Array) -> Array:
    rows = pd.DataFrame({"series": series, "time": trials.used.times})
    if trials.in_time:  # a tracker may stamp the odd pair of frames alike
        allowed, way_out = len(rows) / 100, ""
    else:
        allowed = np.inf if "repeats" in trials.options.accept else 0
        way_out = " If they are separate trials, add `accept=['repeats']`."
        if len(clock := trials.table.clock) == 1 and not rows["time"].is_monotonic_increasing:
            way_out += f" If it counts from another column, write `align={'START+' + clock[0]!r}`."
    if rows.duplicated().sum() > allowed:
        raise InputError(_repeats(trials, rows, trials.table.clock[-1], "times") + way_out)
    return rows["time"].to_numpy()


def _numbering(trials: Trials, series: Array) -> Array | None:
    table = trials.used
    columns = [name for name in trials.others if TRIAL.fullmatch(name_key(name))]
    columns = [name for name in columns if not table.gaps(name).any()]
    if not columns:
        _refuse_time_bins(trials, series)
        return None
    column = max(columns, key=lambda name: len(table.codes(name)[1]))
    numbers = table.decimals(column)
    if np.isnan(numbers).any():  # labels tell trials apart, and the rows give their order
        numbers = table.codes(column)[0]
    keys = pd.DataFrame({"series": series, "trial": numbers})
    if not keys.duplicated().any():
        return numbers
    rows = keys.assign(condition=trials.condition)
    repeats = rows.groupby(["series", "condition"]).size().max()
    if not rows.duplicated().any() and 1 < repeats >= rows["trial"].nunique() / 2:
        return None  # it numbers the repeats of each condition
    apart = _telling_apart(trials, keys)
    if apart and (apart in trials.analysed or STRETCH.fullmatch(name_key(apart))):
        return None  # it starts again in each block
    raise InputError(
        f"{_repeats(trials, keys, column, 'trials')} If they are the same neurons' separate "
        f"trials, add `ignore={[*trials.options.ignore, column]}`."
    )


def _repeats(trials: Trials, keys: pd.DataFrame, column: str, noun: str) -> str:
    """Sentences on the rows whose keys an earlier row has too, and what to do about them."""
    is_again = keys.duplicated()
    advice = "Delete repeated rows, and give each session a table or a `session` of its own."
    if apart := _telling_apart(trials, keys):
        advice = (
            f"Those rows differ in {apart!r}. If they are different recordings, add "
            f"`session={[*trials.options.session, apart]}`. If they are a trial's time bins, sum "
            "them or choose one with `where`."
        )
    cell = trials.used.describe_cell(column, int(is_again.argmax()))
    return f"{cell}, so {noun} repeat: {is_again.sum():,} rows match an earlier one. {advice}"


def _telling_apart(trials: Trials, keys: pd.DataFrame) -> str | None:
    """The column with the fewest values that makes rows with equal keys differ."""
    sizes = {}
    for name in [*trials.analysed, *trials.others[:50]]:
        codes, values = trials.used.codes(name)
        if 2 * len(values) <= len(keys) and not keys.assign(other=codes).duplicated().any():
            sizes[name] = len(values)
    return min(sizes, key=sizes.__getitem__, default=None)


def _refuse_unnamed_sessions(trials: Trials, series: Array, name: str) -> None:
    """Stop at a column under whose values the same names may be different neurons.

    It is known by its name or, if the activity is in the table, by holding each value for one long
    stretch of a series' rows, as when files were pasted one below another.
    """
    key, options = name_key(name), trials.options
    is_named = SESSION.fullmatch(key) or (options.long and PLACE.fullmatch(key))
    if not is_named and (trials.sources or STRETCH.fullmatch(key)):
        return
    codes, values = trials.used.codes(name)
    order = np.argsort(series, kind="stable")
    pairs = (series * len(values) + codes)[order]
    stretches, count = np.flatnonzero(np.diff(pairs, prepend=-1)), len(np.unique(pairs))
    if count == len(np.unique(series)) or count > len(pairs) / 3:
        return
    is_pasted = count == len(stretches) and np.diff([*stretches, len(pairs)]).min() >= LEAST_TRIALS
    if is_named or (is_pasted and not _describes_conditions(codes, trials.condition)):
        change = np.argmax((np.diff(pairs) != 0) & (np.diff(series[order]) == 0))
        first, second = values[codes[order[change : change + 2]]]
        way_out = f"add `session={[*options.session, name]}`"
        if options.align:
            way_out = f"give a table for each, or choose one with `where={[f'{name}={first}']}`"
        raise InputError(
            f"In {trials.table.name}, the same neurons' names occur under both {first!r} and "
            f"{second!r} of {name!r}. If those are different recordings, {way_out}. If they "
            f"are the same neurons throughout, add `ignore={[*options.ignore, name]}`."
        )


def refuse_copied_rows(reading: Reading, design: Design) -> None:
    """Stop at trials that are there twice, with which noise would pass for tuning.

    Equal rows are common among sparse counts, so they count only if chance can't explain them:
    given how often each neuron has that value, or because every row has as many copies.
    """
    values = pd.DataFrame(reading.activity[0, :, :: 1 + len(reading.neurons) // 300])
    values = values.dropna(how="all")
    condition = design.condition[reading.trials[values.index]]
    most = max(len(variable.levels) for variable in design.variables)
    is_continuous = most > max(50, len(design.counts) / 2)
    kind = pd.util.hash_pandas_object(values.assign(condition=condition), index=False)
    copies, conditions = kind.value_counts(), len(np.unique(condition))
    # A model's exact activations repeat too, but have just one row for each condition.
    if len(copies) == len(values) or (len(copies) == conditions and not is_continuous):
        return
    is_again = kind.duplicated() & (values.max(axis=1) > values.min(axis=1))
    alike = np.zeros(len(values), dtype=int) if is_continuous else condition
    log_chance = np.zeros(len(values))
    for neuron in np.unique(values.fillna(np.inf), axis=1).T:
        is_seen = np.isfinite(neuron)
        value = pd.factorize(alike * len(values) + pd.factorize(neuron)[0])[0]
        share = np.bincount(value)[value] / np.bincount(alike, is_seen)[alike].clip(min=1)
        log_chance += np.where(is_seen, np.log(share), 0)
    count = (is_again & (log_chance < np.log(CHANCE))).sum()
    if len(copies) >= 20 and np.gcd.reduce(copies) > 1:
        count = len(values) - len(copies)
    if count > max(1, len(values) / 100):
        raise InputError(
            f"Rows repeat: {count:,} of {len(values):,} trials have the same condition and "
            "activity as an earlier one, which makes noise look like tuning. Delete the copies or, "
            "if they are separate trials, add `accept=['repeats']`."
        )


def _describes_conditions(codes: Array, condition: Array) -> bool:
    """Whether a column has one value in each condition, although conditions repeat."""
    pairs, conditions = np.unique(condition * (codes.max() + 1) + codes), np.unique(condition)
    return len(pairs) == len(conditions) <= len(codes) / 2


def _refuse_time_bins(trials: Trials, series: Array) -> None:
    for name in trials.others:
        if TIME_BIN.fullmatch(name_key(name)) and not trials.used.parse([name])[1].any():
            codes, values = trials.used.codes(name)
            pairs = len(np.unique(series * len(values) + codes))
            if len(np.unique(series)) < pairs <= len(codes) / 2:
                raise InputError(
                    f"The values of {name!r} recur, so a trial seems to have a row for each time "
                    f"bin. Sum them, or choose one with `where={[f'{name}={values[0]}']}`. If each "
                    f"row is a trial, add `ignore={[name]}`."
                )
