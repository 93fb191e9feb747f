"""Every arm's scores, and what each learning rate did in the controlled protocol."""

from typing import Any

import pandas as pd

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem import Measure
from neuropriors.replication.experiments.gem.transfer import MODEL_OF


def measure(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    tuning = [
        pd.DataFrame(
            {"condition": MODEL_OF[run.labels["arm"]], **scored_on(run, data)}
            | {
                "rate": run.arrays["rates"],
                "validation_accuracy": run.arrays["rate_accuracies"],
                "live_units": run.arrays["rate_live_units"],
                "chosen": run.arrays["rates"] == run.arrays["source_rate"],
            }
        )
        for run in runs
        if "rates" in run.arrays
    ]
    scores = pd.DataFrame(score(run, data, settings) for run in runs)
    return {"scores": scores, "tuning": pd.concat(tuning, ignore_index=True)}


def more_genes(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    genes = {name: runs[0].labels[name] for name in ("genes", "usual_genes")}
    return {"more_genes": pd.DataFrame(score(run, data, settings) | genes for run in runs)}


def score(run: Run, data: Arrays, settings: Measure) -> dict[str, Any]:
    arm = {"condition": run.labels["arm"], "protocol": run.labels["protocol"]}
    numbers = {name: array.item() for name, array in run.arrays.items() if array.ndim == 0}
    outcome = {"failed": run.failed, "solved": numbers["accuracy"] > settings.solved_above}
    return arm | scored_on(run, data) | outcome | numbers


def scored_on(run: Run, data: Arrays) -> dict[str, Any]:
    task = run.labels["task"]
    return {"seed": run.seed, "task": task, "images": data[f"{task}_name"].item()}
