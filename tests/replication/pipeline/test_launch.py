import os

import pytest
from llvmlite import binding

from neuropriors.replication.pipeline.launch import use_widest_vectors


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
