from pathlib import Path

import numpy as np
import pytest

from neuropriors.replication.experiments.feedforward.qlae import data, model
from neuropriors.replication.pipeline import storage, stored
from neuropriors.replication.pipeline.stages import Context, experiment
from neuropriors.replication.training import checkpoint

NARROW = {"widths": [8], "blocks": 1, "style_width": 32, "steps": 10}


@pytest.mark.slow
def test_a_killed_qlae_job_resumes_to_the_same_bits(settings_of, tmp_path, monkeypatch):
    settings = settings_of("qlae", "smoke")
    arrays = tmp_path / "data.npz"
    storage.write_arrays(arrays, data.make(settings.data, Path()), stored.record({"stage": "data"}))
    loss, taken = model.Qlae.loss, []

    def job(name, killed_after=None, **changes):
        """Train two runs of ten steps, and return the number of steps that this job took."""

        def counted(*arguments):
            if len(taken) == killed_after:
                raise KeyboardInterrupt
            taken.append(1)
            return loss(*arguments)

        monkeypatch.setattr(model.Qlae, "loss", counted)
        taken.clear()
        call = {
            "module": "neuropriors.replication.experiments.feedforward.qlae.train",
            "function": "train",
            "settings": settings.train.model_dump() | NARROW | changes,
            "group": "independent-0",
            "seeds": [0, 2],
        }
        experiment.train(Context({"data": [arrays]}, [tmp_path / name], call), **call)
        return len(taken)

    assert job("whole.npz") == 20
    monkeypatch.setattr(checkpoint, "SAVE_EVERY_S", -1)
    for name in ("resumed.npz", "changed.npz"):
        with pytest.raises(KeyboardInterrupt):
            job(name, killed_after=14)
    assert job("resumed.npz") == 6
    assert job("changed.npz", lr=0.001) == 20

    whole, resumed = (storage.read_arrays(tmp_path / name) for name in ("whole.npz", "resumed.npz"))
    np.testing.assert_equal(resumed, whole)
    assert {path.suffix for path in tmp_path.iterdir()} == {".npz"}
