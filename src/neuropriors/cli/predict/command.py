"""Run `neuropriors predict`."""

import json
import math
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

from neuropriors.cli.design_arguments import load_design
from neuropriors.cli.predict import wording
from neuropriors.cli.predict.forecast import Forecast, forecast
from neuropriors.errors import InputError
from neuropriors.io.design import Design
from neuropriors.theory.suggest import Suggestion, suggest

PLOT_SUFFIXES = (".png", ".pdf", ".svg")


def main(args: Namespace) -> None:
    if args.plot and args.plot.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"--plot needs a file that ends in {', '.join(PLOT_SUFFIXES)}.")
    if args.plot and not args.plot.parent.is_dir():
        raise InputError(f"--plot: there is no folder {args.plot.parent}. Make it first.")
    table, design = load_design(args)
    name = table.name
    del table  # a million rows of text take as much memory as solving for them
    found = forecast(design)
    suggestion = suggest(design.codes, design.cells, design.counts) if args.suggest else None
    if args.plot:
        # Matplotlib takes as long to import as all the rest.
        from neuropriors.cli.predict.plot import save_plot

        save_plot(args.plot, design, found)
    if args.json:
        advice = _advice_fields(design, suggestion) if args.suggest else {}
        print(json.dumps(_fields(design, found) | advice, indent=2, allow_nan=False))
        return
    print(wording.report(name, design, found))
    if args.suggest:
        print(f"\n{wording.advice(design, suggestion)}")


def _fields(design: Design, found: Forecast) -> dict[str, Any]:
    return {
        "verdict": found.verdict,
        "summary": wording.headline(found),
        "ratio": found.ratio,
        "ratio_bound": found.ratio_bound if math.isfinite(found.ratio_bound) else None,
        "energy_saving": found.energy_saving,
        "energy_saving_bound": found.saving_bound,
        "negligible": found.is_negligible,
        "mixing_angle_deg": found.mixing_angle_deg,
        "mixed_variables": found.mixed_sets,
        "missing_corner": _row(design, found.corner.items()) or None,
        "trials_used": len(design.rows),
        "trials_dropped": design.dropped,
        "variables": {
            variable.name: {"kind": variable.kind, "levels": len(variable.levels)}
            for variable in design.variables
        },
        "notes": design.notes,
    }


def _advice_fields(design: Design, suggestion: Suggestion | None) -> dict[str, Any]:
    cells = suggestion.cells if suggestion else []
    return {
        "suggestions": [_row(design, enumerate(cell)) for cell in cells],
        "suggestions_exhaustive": suggestion is not None and suggestion.is_fewest,
    }


def _row(design: Design, levels: Iterable[tuple[int, int]]) -> dict[str, str | float]:
    """Levels as the table has them: 3 and not 3.0, so that they can be written back into it."""
    values = {design.variables[i].name: design.variables[i].levels.item(at) for i, at in levels}
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in values.items()
    }
