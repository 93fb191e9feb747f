"""A forecast as the terminal shows it: a short answer, then any table of power."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from neuropriors.analysis.forecast import Forecast, Row
from neuropriors.cli.terminal import short_answer
from neuropriors.io.cells import show_value

MANY_LEVELS = 50
ENOUGH_POWER = 0.8
ASSUMPTIONS = (
    "The theory assumes a linear code, nonnegative firing, enough neurons, and the least squared "
    "activity and weights that allow exact decoding."
)


def report(found: Forecast, verbose: bool) -> str:
    """The verdict, its size and its cause, and what else was asked."""
    design, tasks = found.design, found.tasks or {}
    kinds = ", ".join(f"{v.name} ({v.kind}, {len(v.levels):,} levels)" for v in design.variables)
    lines = [
        *([f"In {name}. {each.summary}" for name, each in tasks.items()] or _verdict(found)),
        f"{len(design.rows):,} trials used, in {len(design.counts):,} conditions of {kinds}.",
        *_additions(found),
        *_removals(found),
    ]
    blocks = [short_answer(lines, found.notes, verbose)]
    blocks += [_power(each) for each in (found, *tasks.values())]
    if verbose:
        blocks += [[f"In {name}.", *_verdict(each)] for name, each in tasks.items()]
        blocks.append([*(f"{v.name}: {v.describe()}" for v in design.variables), ASSUMPTIONS])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _verdict(found: Forecast) -> Iterator[str]:
    yield found.summary
    if found.verdict == "undecided":
        yield f"Mixing could save at most {_percent(max(found.energy_saving_bound, 1e-4))}."
    if (corner := found.missing_corner) is None:
        return
    saving, ratio = _percent(found.energy_saving), _ratio(found.ratio)
    if _percent(found.energy_saving_bound) != saving:
        saving += f" (or more, up to {_percent(found.energy_saving_bound)})"
    if found.ratio_bound is None or _ratio(found.ratio_bound) != ratio:
        ratio = f"at least {ratio}"
    yield f"Mixing saves {saving} of the best modular code's energy."
    yield (
        f"The ratio is {ratio} (modular: 1), and the average neuron lies "
        f"{found.mixing_angle_deg:.1f} degrees from its nearest variable (an even mix: 45)."
    )
    yield f"The cause is a missing corner: no trial has {_condition(corner)}."
    if found.negligible:
        yield "A modular code is almost as good, so this is little reason to expect mixing."
    elif any(found.variables[name]["levels"] > MANY_LEVELS for name in corner):
        yield "Samples of continuous variables nearly always miss their corners."


def _additions(found: Forecast) -> Iterator[str]:
    """The conditions to add, and how sure it is that no fewer would do."""
    if found.suggestions is None:
        return
    if (suggestion := found.suggestion) is None:
        yield (
            "The search found no conditions that provably make the design modular, and it was not "
            "exhaustive. Crossing all the variables' levels always does."
        )
    elif not suggestion.cells:
        yield "No conditions need adding."
    else:
        usual = "" if suggestion.trials == 1 else f" and with the usual {suggestion.trials:,}"
        yield f"To make the design modular, add {_conditions(found.suggestions)}."
        yield f"Checked with one trial of each{usual}. {_minimality(suggestion.is_fewest)}"


def _removals(found: Forecast) -> Iterator[str]:
    """The conditions to leave out, and what mixing then saves. A note says if none will do."""
    if found.removals_energy_saving is None:
        return
    if not found.removals:
        yield "No conditions need leaving out."
        return
    yield f"To make the design mixed, leave out {_conditions(found.removals)}."
    saving, is_fewest = _percent(found.removals_energy_saving), bool(found.removals_exhaustive)
    yield f"Mixing then saves {saving} of the energy. {_minimality(is_fewest)}"


def _power(found: Forecast) -> list[str]:
    """Each table of power, with the smallest experiments that have enough."""
    if found.power is None or (assumed := found.power_assumptions) is None:
        return []
    sizes, lines = pd.DataFrame(found.power), []
    titles = {
        "power": f"finding the predicted difference, for {assumed['design']}"
        if found.tasks
        else f"the finding 'as predicted' in {assumed['design']}",
        "comparison_power": "finding the predicted difference between that and the first design",
    }
    for key in sizes.columns.intersection(list(titles)):
        table = sizes.pivot_table(key, index="neurons", columns="trials")
        enough = sizes[sizes[key] >= ENOUGH_POWER].groupby("neurons")["trials"].min()
        enough = enough[enough < enough.cummin().shift(fill_value=enough.max() + 1)]
        options = ", or ".join(f"{n:,} neurons with {m:,} trials" for n, m in enough.items())
        lines += [
            f"The chance of {titles[key]}:",
            table.rename_axis(columns="trials a condition").to_string(float_format="%.2f"),
            f"It reaches {ENOUGH_POWER} at {options}."
            if options
            else f"It stays below {ENOUGH_POWER}. Try more --power-neurons or --power-trials.",
        ]
    return [*lines, f"This assumes {assumed['signal']}."]


def _minimality(is_exhaustive: bool) -> str:
    if is_exhaustive:
        return "No fewer would do."
    return "The search was not exhaustive, so fewer might do."


def _conditions(rows: list[Row]) -> str:
    noun = "condition" if len(rows) == 1 else "conditions"
    return f"{len(rows):,} {noun}: {'; '.join(map(_condition, rows))}"


def _condition(row: Row) -> str:
    levels = {name: ", ".join(map(show_value, np.ravel(level))) for name, level in row.items()}
    return ", ".join(f"{name} = {level}" for name, level in levels.items())


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 else f"{share:.2%}" if share >= 1e-4 else "under 0.01%"


def _ratio(ratio: float) -> str:
    return f"{ratio:.3f}" if ratio >= 1.001 else f"1 + {ratio - 1:.1g}"
