"""Results that a release stored open whole, and give tables and panels again without training."""

import json
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from neuropriors.errors import InputError
from neuropriors.replication.pipeline.stored import provenance

HERE = Path(__file__).parent
# For each release: its preset, its configs, some panels, and the measures that no correction is
# expected to move.
RELEASES = {
    "a5e0ecb": (
        "mine",
        ["config.yaml", "mine.yaml"],
        ["fig3d", "fig10", "fig12"],
        {
            "what-where/scores": ["error", "energy", "paper_score", "conditional_score"],
            "what-where/variants": ["error", "conditional_score"],
            "frequency/scores": ["omega_1", "omega_2", "ratio", "mse", "score"],
            "crossing/scores": ["error", "energy", "cinfom"],
        },
    ),
    "f988413": (
        "smoke",
        ["config.yaml"],
        ["fig1c", "fig3f"],
        {
            "linear-autoencoder/networks": ["energy", "angle_deg", "exact_energy"],
            "teacher-student/scores": ["mse", "r2", "score"],
            "reward-location/runs": ["energy", "fit_error", "conditional_score"],
        },
    ),
}


def unpack(release, folder):
    with tarfile.open(HERE / release / "results.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "results" / RELEASES[release][0]


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_stored_models_are_measured_and_drawn_again_without_training(
    neuropriors, release, tmp_path
):
    preset, configs, panels, measures = RELEASES[release]
    results, original = (unpack(release, tmp_path / name) for name in ("work", "original"))
    targets = [f"tables/{table}.parquet" for table in measures]
    targets += [f"panels/range/{panel}.png" for panel in panels]
    neuropriors(
        tmp_path / "work",
        *("run", *(f"results/{preset}/{target}" for target in targets), "--cores", "1"),
        *("--configfile", *(HERE / release / name for name in configs)),
        *("--config", "keep_models=all"),
    )

    assert not (results / "logs/train").exists()
    for path in original.rglob("*.npz"):
        assert (results / path.relative_to(original)).read_bytes() == path.read_bytes()
    for table, names in measures.items():
        paths = [at / f"tables/{table}.parquet" for at in (original, results)]
        assert provenance(paths[0]) != provenance(paths[1])
        then, now = map(pd.read_parquet, paths)
        pairs = then.merge(now, on=["condition", "seed"], suffixes=("_then", ""), validate="1:1")
        assert len(pairs) == len(then), table
        assert set(now) >= set(then), table
        for name in names:
            old, new = pairs[f"{name}_then"], pairs[name]
            np.testing.assert_allclose(new, old, rtol=1e-4, atol=1e-6, err_msg=f"{table} {name}")
    for panel in panels:
        with Image.open(results / f"panels/range/{panel}.png") as image:
            assert np.asarray(image.convert("L")).std() > 10


@pytest.mark.parametrize(("release", "version"), [("a5e0ecb", 1), ("f988413", 2)])
def test_every_stored_file_opens_and_a_newer_format_is_refused(release, version, tmp_path):
    files = sorted(unpack(release, tmp_path).rglob("*.*"))
    assert {provenance(path)["format"] for path in files} == {version}
    np.savez(tmp_path / "newer.npz", neuropriors=json.dumps({"format": 1000}))
    with pytest.raises(InputError, match="format version 1000"):
        provenance(tmp_path / "newer.npz")
