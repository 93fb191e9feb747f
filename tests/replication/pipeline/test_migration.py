import json

import numpy as np
import pytest

from neuropriors.replication.pipeline.storage import read_arrays, read_runs


def stored_by_version_1(path, experiment, stage, **arrays):
    arguments = {"module": f"neuropriors.experiments.{experiment}.{stage}"}
    provenance = {"format": 1, "spec": {"stage": stage, "arguments": arguments}}
    np.savez(path, neuropriors=json.dumps(provenance), **arrays)
    return path


@pytest.mark.parametrize(
    ("experiment", "condition", "labels"),
    [
        ("what_where", "corner-8", {"manipulation": "corner", "level": 8}),
        ("what_where", "one-hot/unconstrained", {"variant": "one-hot", "constrained": False}),
        (
            "what_where",
            "diagonal-17/constant 1e-05/full",
            {"grid": "diagonal-17", "schedule": "constant 1e-05", "batch": "full"},
        ),
        ("frequency", "relu/harmonic-example", {"network": "relu", "pair": "harmonic-example"}),
        ("compression", "random_basis-2-30", {"kind": "random_basis", "layers": 2, "size": 30}),
        ("crossing", "random_basis-constrained", {"kind": "random_basis", "constrained": True}),
        ("training_structure", "direct", {"kind": "direct"}),
        ("training_structure", "sgem-30", {"kind": "sgem"}),
        (
            "transfer",
            "authors/mlp-transfer/shapes",
            {"protocol": "authors", "arm": "mlp-transfer", "task": "shapes"},
        ),
        ("denoising", "gem", {}),
    ],
)
def test_a_run_of_version_1_gets_its_labels(tmp_path, experiment, condition, labels):
    arrays = {"condition": [condition], "seed": [3], "failed": [False], "0/w": [1.0]}
    path = stored_by_version_1(tmp_path / "seeds-3-3.npz", experiment, "train", **arrays)
    before = path.read_bytes()
    (run,) = read_runs([path])
    assert (run.condition, run.seed, run.labels, run.arrays["w"]) == (condition, 3, labels, [1.0])
    assert path.read_bytes() == before


def test_data_of_version_1_gets_its_labels(tmp_path):
    names = ["independent-0", "correlated-1e-05"]
    data = read_arrays(stored_by_version_1(tmp_path / "a.npz", "qlae", "data", condition=names))
    assert data["manipulation"].tolist() == ["independent", "correlated"]
    assert data["level"].tolist() == [0, 1e-5]
    names = ["rational-0", "harmonic-example"]
    data = read_arrays(stored_by_version_1(tmp_path / "b.npz", "frequency", "data", pair=names))
    assert data["kind"].tolist() == ["rational", "harmonic"]
    assert data["example"].tolist() == [False, True]
