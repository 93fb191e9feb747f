"""Each student's error on held-out sequences, and the modularity of its readout (Eq. 117)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.modularity import active_neurons
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.recurrent import pooled_selectivity
from neuropriors.replication.experiments.recurrent.teacher_student import Measure


def scores(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    columns = "condition", "manipulation", "multiinformation"
    conditions = pd.DataFrame({name: data[name] for name in columns})
    students = pd.DataFrame([student(run) for run in runs])
    students["learned"] = ~students.failed & (students.r2 >= settings.learned_r2)
    finished = [run for run in runs if not run.failed]
    tables = {
        "scores": students,
        "learning": pd.concat(map(learning, finished)),
        "teacher_states": pd.concat(map(teacher_states, finished)),
    }
    return {name: conditions.merge(table) for name, table in tables.items()}


def student(run: Run) -> dict[str, object]:
    """`r2` is of the worse output, so that a student can't pass by learning one teacher."""
    if run.failed:
        return label(run) | {"failed": True} | dict.fromkeys(["mse", "r2", "score"], np.nan)
    return label(run) | {
        "failed": False,
        "mse": run.arrays["mse"].mean(),
        "r2": (1 - run.arrays["mse"] / run.arrays["variance"]).min(),
        "score": modularity(run.arrays["w_out"]),
        "active_neurons": active_neurons(run.arrays["activity_limits"]).sum(),
    }


def modularity(w_out: Array) -> float:
    """Eq. 117."""
    return pooled_selectivity(abs(w_out.astype(float)))


def learning(run: Run) -> pd.DataFrame:
    score = [modularity(w_out) for w_out in run.arrays["readouts"]]
    return pd.DataFrame(label(run) | {"step": run.arrays["steps"], "score": score})


def teacher_states(run: Run) -> pd.DataFrame:
    first, second = np.split(run.arrays["teacher_states"], 2, axis=1)
    unit = np.indices(first.shape)[1] + 1
    columns = {"unit": unit.ravel(), "teacher_1": first.ravel(), "teacher_2": second.ravel()}
    return pd.DataFrame(label(run) | columns)


def label(run: Run) -> dict[str, object]:
    return {"condition": run.condition, "seed": run.seed}
