"""A forecast in sentences."""

from collections.abc import Iterable

import pandas as pd

from neuropriors.analysis.forecast import Forecast
from neuropriors.analysis.power import ENOUGH_POWER
from neuropriors.cli.terminal import worded
from neuropriors.data.design import Design

MANY_LEVELS = 50
ASSUMPTIONS = (
    "The theory assumes a linear code, nonnegative firing, enough neurons, and the least squared "
    "activity and weights that allow exact decoding."
)


def report(forecast: Forecast) -> str:
    """The verdict, its size and its cause, how the table was read, and what else was asked."""
    design, lines = forecast.design, [forecast.summary]
    if forecast.verdict == "mixed":
        lines += _mixing(design, forecast)
    elif forecast.verdict == "undecided":
        most = _percent(max(forecast.energy_saving_bound, 1e-4))
        lines.append(f"Mixing could save at most {most} of the energy.")
    lines += [
        "",
        f"{design.table}: {len(design.rows):,} trials used, in {len(design.counts):,} conditions; "
        f"{design.dropped:,} dropped for a missing value.",
        *(f"  {variable.name}: {variable.describe()}" for variable in design.variables),
        *worded(forecast.notes),
        "",
        ASSUMPTIONS,
    ]
    if forecast.suggestions is not None:
        lines += ["", _additions(forecast)]
    if forecast.removals is not None:
        lines += ["", _removals(forecast)]
    if forecast.power is not None and forecast.power_assumptions is not None:
        lines += ["", _power(forecast.power, **forecast.power_assumptions)]
    return "\n".join(lines)


def _additions(forecast: Forecast) -> str:
    """The conditions to add, and how sure it is that no fewer would do."""
    design, suggestion = forecast.design, forecast.suggestion
    if suggestion is None:
        return (
            "The search found no conditions that provably make the design modular, and it was not "
            "exhaustive. Crossing all the variables' levels always does."
        )
    if not suggestion.cells:
        return "No conditions need adding."
    size = len(suggestion.cells)
    trials = "" if suggestion.trials == 1 else f" and with the usual {suggestion.trials:,}"
    return "\n".join(
        [
            f"To make the design modular, add {size} condition{'s' * (size > 1)}:",
            *(f"  {_condition(design, enumerate(cell))}" for cell in suggestion.cells),
            f"Checked by predicting again, with one trial of each{trials}. "
            + _minimality(suggestion.is_fewest),
        ]
    )


def _removals(forecast: Forecast) -> str:
    """The conditions to leave out, and what mixing then saves."""
    if forecast.removals_energy_saving is None:
        return "There are no conditions to suggest leaving out; see the note above."
    if not forecast.removed:
        return "No conditions need leaving out."
    design, size = forecast.design, len(forecast.removed)
    return "\n".join(
        [
            f"To make the design mixed, leave out {size:,} condition{'s' * (size > 1)}:",
            *(f"  {_condition(design, enumerate(design.cells[row]))}" for row in forecast.removed),
            f"Mixing then saves {_percent(forecast.removals_energy_saving)} of the energy. "
            + _minimality(bool(forecast.removals_exhaustive)),
        ]
    )


def _power(power: list[dict[str, float]], signal: str, alternative: str) -> str:
    """The table of power, what it assumes, and the smallest experiments that have enough."""
    sizes = pd.DataFrame(power)
    table = sizes.pivot_table("power", index="neurons", columns="trials")
    compared = (
        "a modular one"
        if alternative == "modular"
        else "one that is randomly mixed, since its own is modular or nearly so"
    )
    enough = sizes[sizes["power"] >= ENOUGH_POWER].groupby("neurons")["trials"].min()
    enough = enough[enough < enough.cummin().shift(fill_value=enough.max() + 1)]
    options = ", or ".join(
        f"{neurons:,} neurons with {n:,} trials" for neurons, n in enough.items()
    )
    return "\n".join(
        [
            f"The chance of telling this design's predicted code from {compared}:",
            table.rename_axis(columns="trials a condition").to_string(float_format="{:.2f}".format),
            f"It reaches {ENOUGH_POWER} at {options}."
            if options
            else f"It stays below {ENOUGH_POWER}. Try more --power-neurons or --power-trials.",
            f"This assumes {signal}.",
        ]
    )


def _minimality(is_exhaustive: bool) -> str:
    if is_exhaustive:
        return "No fewer would do."
    return "The search was not exhaustive, so fewer might do."


def _mixing(design: Design, forecast: Forecast) -> list[str]:
    saving, ratio = _percent(forecast.energy_saving), _ratio(forecast.ratio)
    if _percent(forecast.energy_saving_bound) != saving:
        saving += f" (or more, up to {_percent(forecast.energy_saving_bound)})"
    if forecast.ratio_bound is None or _ratio(forecast.ratio_bound) != ratio:
        ratio = f"at least {ratio}"
    corner = _condition(design, forecast.corner.items())
    lines = [
        f"Mixing saves {saving} of the best modular code's energy.",
        f"The ratio is {ratio}; a modular design has 1.",
        f"The average neuron lies {forecast.mixing_angle_deg:.1f} degrees from its nearest "
        "variable; an even mix of two has 45.",
        f"The cause is a missing corner: no trial has {corner}.",
    ]
    if forecast.negligible:
        lines.append("A modular code is almost as good, so this is little reason to expect mixing.")
    if any(len(design.variables[i].levels) > MANY_LEVELS for i in forecast.corner):
        lines.append("Samples of continuous variables nearly always miss their corners.")
    return lines


def _condition(design: Design, levels: Iterable[tuple[int, int]]) -> str:
    return ", ".join(
        f"{design.variables[i].name} = {design.variables[i].label(level)}" for i, level in levels
    )


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 else f"{share:.2%}" if share >= 1e-4 else "under 0.01%"


def _ratio(ratio: float) -> str:
    return f"{ratio:.3f}" if ratio >= 1.001 else f"1 + {ratio - 1:.1g}"
