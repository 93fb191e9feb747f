"""A forecast in sentences."""

from collections.abc import Iterable, Sequence

from neuropriors.cli.predict.forecast import Forecast
from neuropriors.io.design import Design
from neuropriors.theory.suggest import Suggestion

MANY_LEVELS = 50
ASSUMPTIONS = (
    "The theory assumes a linear code, nonnegative firing, enough neurons, and the least squared "
    "activity and weights that allow exact decoding."
)


def headline(forecast: Forecast) -> str:
    """The verdict in a sentence or two."""
    if forecast.verdict == "modular":
        edge = " The design is on the boundary, so a small change could tip it."
        return (
            "Modular: the most efficient code gives each variable its own neurons, "
            f"and mixing saves nothing.{edge * forecast.on_boundary}"
        )
    if forecast.verdict == "undecided":
        return (
            "Undecided: no mixed neuron that saves energy was found, but the search met its "
            "limits before it could prove that there is none. Try fewer variables or levels."
        )
    sets = ", and others for ".join(map(_listing, forecast.mixed_sets))
    if forecast.is_negligible:
        return f"Mixed, but the saving is negligible: the best code shares neurons for {sets}."
    return f"Mixed: the most efficient code shares neurons for {sets}."


def report(table: str, design: Design, forecast: Forecast) -> str:
    """The verdict, its size and its cause, and how the table was read."""
    lines = [headline(forecast)]
    if forecast.verdict == "mixed":
        lines += _mixing(design, forecast)
    elif forecast.verdict == "undecided":
        most = _percent(max(forecast.saving_bound, 1e-4))
        lines.append(f"Mixing could save at most {most} of the energy.")
    lines += [
        "",
        f"{table}: {len(design.rows):,} trials used, in {len(design.counts):,} conditions; "
        f"{design.dropped:,} dropped for a missing value.",
        *(f"  {variable.name}: {variable.describe()}" for variable in design.variables),
        *design.notes,
        "",
        ASSUMPTIONS,
    ]
    return "\n".join(lines)


def advice(design: Design, suggestion: Suggestion | None) -> str:
    """The conditions to add, and how sure it is that no fewer would do."""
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
            + (
                "No fewer would do."
                if suggestion.is_fewest
                else "The search was not exhaustive, so fewer might do."
            ),
        ]
    )


def _mixing(design: Design, forecast: Forecast) -> list[str]:
    saving, ratio = _percent(forecast.energy_saving), _ratio(forecast.ratio)
    if _percent(forecast.saving_bound) != saving:
        saving += f" (or more, up to {_percent(forecast.saving_bound)})"
    if _ratio(forecast.ratio_bound) != ratio:
        ratio = f"at least {ratio}"
    corner = _condition(design, forecast.corner.items())
    lines = [
        f"Mixing saves {saving} of the best modular code's energy.",
        f"The ratio is {ratio}; a modular design has 1.",
        f"The average neuron lies {forecast.mixing_angle_deg:.1f} degrees from its nearest "
        "variable; an even mix of two has 45.",
        f"The cause is a missing corner: no trial has {corner}.",
    ]
    if forecast.is_negligible:
        lines.append("A modular code is almost as good, so this is little reason to expect mixing.")
    if any(len(design.variables[i].levels) > MANY_LEVELS for i in forecast.corner):
        lines.append("Samples of continuous variables nearly always miss their corners.")
    return lines


def _condition(design: Design, levels: Iterable[tuple[int, int]]) -> str:
    return ", ".join(
        f"{design.variables[i].name} = {design.variables[i].label(level)}" for i, level in levels
    )


def _listing(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 else f"{share:.2%}" if share >= 1e-4 else "under 0.01%"


def _ratio(ratio: float) -> str:
    return f"{ratio:.3f}" if ratio >= 1.001 else f"1 + {ratio - 1:.1g}"
