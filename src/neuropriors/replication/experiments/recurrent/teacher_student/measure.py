"""Each student's error on held-out sequences, and the modularity of its readout (Eq. 117)."""

from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.modularity import active_neurons
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables, tabulate
from neuropriors.replication.experiments.recurrent import pooled_selectivity
from neuropriors.replication.experiments.recurrent.teacher_student import Measure


def scores(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    columns = "condition", "manipulation", "multiinformation"
    conditions = pd.DataFrame({name: data[name] for name in columns})
    tables = tabulate(runs, lambda run: measure(settings, run.arrays))
    return {name: conditions.merge(table) for name, table in tables.items()}


def measure(settings: Measure, student: Arrays) -> dict[str, Any]:
    """`r2` is of the worse output, so that a student can't pass by learning one teacher."""
    r2 = (1 - student["mse"] / student["variance"]).min()
    first, second = np.split(student["teacher_states"], 2, axis=1)
    unit = np.indices(first.shape)[1] + 1
    states = {"unit": unit.ravel(), "teacher_1": first.ravel(), "teacher_2": second.ravel()}
    learning = {"step": student["steps"], "score": [*map(modularity, student["readouts"])]}
    return {
        "scores": {
            "mse": student["mse"].mean(),
            "r2": r2,
            "score": modularity(student["w_out"]),
            "active_neurons": active_neurons(student["activity_limits"]).sum(),
            "learned": r2 >= settings.learned_r2,
        },
        "learning": pd.DataFrame(learning),
        "teacher_states": pd.DataFrame(states),
    }


def modularity(w_out: Array) -> float:
    """Eq. 117."""
    return pooled_selectivity(abs(w_out.astype(float)))
