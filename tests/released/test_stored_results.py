"""Results that the release stored open whole, and still give tables and panels without training."""

import json
import tarfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

# The measures that no correction is expected to move. Every label is compared too.
MEASURES = {
    "what-where/distributions": ["multiinformation"],
    "what-where/scores": ["error", "energy", "paper_score", "conditional_score"],
    "what-where/variants": ["error", "conditional_score"],
    "frequency/scores": ["omega_1", "omega_2", "ratio", "mse", "score"],
    "crossing/scores": ["error", "energy", "cinfom"],
}


@pytest.fixture
def unpack(released, tmp_path):
    def into(name):
        with tarfile.open(released / "results.tar.xz") as archive:
            archive.extractall(tmp_path / name, filter="data")
        return tmp_path / name / "results/mine"

    return into


@pytest.fixture
def build(neuropriors, released):
    """Build targets from what is there, although other code made it."""

    def run(results, *targets, status=0):
        paths = [f"results/mine/{target}" for target in targets]
        options = "--cores", "1", "--scheduler", "greedy", "--rerun-triggers", "mtime"
        config = "--configfile", released / "mine.yaml", "--config", "only=frequency"
        return neuropriors(results.parents[1], "run", *paths, *options, *config, status=status)

    return run


def assert_kept_whole(results, original):
    """No stored shard was trained again, and each file has all that it had, migrated or not."""
    for group in original.glob("models/*/*"):
        assert not (results / "logs/train" / group.parent.name / group.name).exists()
    for path in original.rglob("*.npz"):
        with np.load(path) as then, np.load(results / path.relative_to(original)) as now:
            for name in set(then) - {"neuropriors"}:
                np.testing.assert_array_equal(now[name], then[name], strict=True)


def test_tables_are_measured_again_from_stored_data_and_models(unpack, build):
    results, original = unpack("work"), unpack("original")
    for path in results.glob("tables/*/*.parquet"):
        path.unlink()
    build(results, *(f"tables/{table}.parquet" for table in MEASURES))

    assert_kept_whole(results, original)
    for table, measures in MEASURES.items():
        then, now = (pd.read_parquet(at / f"tables/{table}.parquet") for at in (original, results))
        labels = [name for name in then.select_dtypes(exclude="float") if name != "solved"]
        pairs = then.merge(now, on=labels, suffixes=("_then", "_now"), validate="one_to_one")
        assert len(pairs) == len(then), table
        assert set(now) >= set(then), table
        for name in measures:
            old, new = pairs[f"{name}_then"], pairs[f"{name}_now"]
            np.testing.assert_allclose(new, old, rtol=1e-4, atol=1e-6, err_msg=f"{table} {name}")


def test_panels_and_claims_are_built_from_stored_tables(unpack, build):
    results, original = unpack("work"), unpack("original")
    (results / "claims.parquet").unlink()
    panels = [f"panels/range/{panel}.png" for panel in ("fig3d", "fig10", "fig12")]
    build(results, *panels, "claims.parquet")

    assert_kept_whole(results, original)
    for panel in panels:
        with Image.open(results / panel) as image:
            assert np.asarray(image.convert("L")).std() > 10
    then, now = (pd.read_parquet(at / "claims.parquet") for at in (original, results))
    assert set(now) >= set(then)
    assert set(now["claim"]) >= set(then["claim"]) == {"linear-frequency", "relu-frequency"}


def test_a_newer_format_is_refused_and_left_alone(unpack, build):
    results = unpack("work")
    shard = results / "models/crossing/encodings/seeds-0-0.npz"
    with np.load(shard) as archive:
        arrays = dict(archive)
    provenance = json.loads(arrays["neuropriors"].item())
    assert provenance["format"] == 1
    np.savez(shard, **arrays | {"neuropriors": json.dumps(provenance | {"format": 1000})})
    before = shard.read_bytes()

    assert "1000" in build(results, "tables/crossing/scores.parquet", status=2).stderr
    assert shard.read_bytes() == before
