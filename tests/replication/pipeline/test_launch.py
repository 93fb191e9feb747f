import os

import pytest
from llvmlite import binding

from neuropriors.replication.pipeline.launch import kernel_folder, use_widest_vectors


@pytest.mark.parametrize(
    ("has_avx512", "before", "after"),
    [
        (True, {}, {"NUMBA_CPU_FEATURES": "+avx512f,-prefer-256-bit"}),
        (False, {}, {}),
        (True, {"NUMBA_CPU_FEATURES": "+sse2"}, {"NUMBA_CPU_FEATURES": "+sse2"}),
    ],
)
def test_vectors_widen_only_with_avx512_and_no_choice_of_the_users(
    monkeypatch, has_avx512, before, after
):
    features = binding.FeatureMap(avx512f=has_avx512)
    monkeypatch.setattr(binding, "get_host_cpu_features", lambda: features)
    monkeypatch.setattr(os, "environ", dict(before))
    use_widest_vectors()
    assert os.environ == after


def test_kernels_are_cached_apart_for_each_kind_of_cpu_and_each_digest(monkeypatch):
    def folder(name, avx, code):
        monkeypatch.setattr(binding, "get_host_cpu_name", lambda: name)
        monkeypatch.setattr(binding, "get_host_cpu_features", lambda: binding.FeatureMap(avx=avx))
        return kernel_folder(code)

    monkeypatch.setenv("NUMBA_CACHE_DIR", "/cache")
    kinds = [("zen", True, "a"), ("sky", True, "a"), ("zen", False, "a"), ("zen", True, "b")]
    folders = {folder(*kind) for kind in kinds * 2}
    assert len(folders) == 4
    assert all(name.startswith("/cache/") for name in folders)
