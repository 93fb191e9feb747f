"""Every arm's scores, and what each learning rate did in the controlled protocol."""

import pandas as pd

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.settings import Slice
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.gem.transfer.arms import MODEL_OF


def measure(settings: Slice, data: Arrays, runs: list[Run]) -> Tables:
    scores, tuning = [], []
    for run in runs:
        protocol, arm, task = (run.labels[name] for name in ("protocol", "arm", "task"))
        label = {"seed": run.seed, "task": task, "images": data[f"{task}_name"].item()}
        numbers = {name: array.item() for name, array in run.arrays.items() if array.ndim == 0}
        scores.append(
            {"condition": arm, "protocol": protocol, **label, "failed": run.failed, **numbers}
        )
        if "rates" in run.arrays:
            columns = {
                "rate": run.arrays["rates"],
                "validation_accuracy": run.arrays["rate_accuracies"],
                "live_units": run.arrays["rate_live_units"],
                "chosen": run.arrays["rates"] == numbers["source_rate"],
            }
            tuning.append(pd.DataFrame({"condition": MODEL_OF[arm], **label, **columns}))
    return {"scores": pd.DataFrame(scores), "tuning": pd.concat(tuning, ignore_index=True)}
