import numpy as np
import pandas as pd

from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import tabulate


def test_a_failed_run_is_listed_as_unsolved_and_has_no_other_rows():
    weights = {"weights": np.array([1.0, 3.0])}
    runs = [Run("a", seed, weights if seed else {}, not seed, {"cost": 2}) for seed in range(3)]

    def measure(run):
        neurons = pd.DataFrame({"weight": run.arrays["weights"]}, index=[0, 0])
        score = {"mean": neurons.weight.mean(), "solved": neurons.weight.mean() > run.seed}
        return {"scores": score, "neurons": neurons} | ({"last": neurons} if run.seed == 2 else {})

    scores, neurons, last = tabulate(runs, measure).values()
    assert scores.failed.tolist() == [True, False, False] and set(scores.cost) == {2}
    assert scores[scores.solved].seed.tolist() == [1]
    assert scores["mean"].isna().equals(scores.failed)
    assert neurons[["seed", "weight"]].to_numpy().tolist() == [[1, 1], [1, 3], [2, 1], [2, 3]]
    assert last.seed.tolist() == [2, 2]
