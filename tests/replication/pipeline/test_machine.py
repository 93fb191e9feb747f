import os
from contextlib import nullcontext

import pytest
from llvmlite import binding

from neuropriors.errors import InputError
from neuropriors.replication.pipeline import machine
from neuropriors.replication.pipeline.machine import kernel_folder, use_widest_vectors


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


def test_kernels_are_cached_apart_for_each_kind_of_cpu_and_each_source(monkeypatch, tmp_path):
    def folder(name, avx, code):
        monkeypatch.setattr(binding, "get_host_cpu_name", lambda: name)
        monkeypatch.setattr(binding, "get_host_cpu_features", lambda: binding.FeatureMap(avx=avx))
        (tmp_path / "kernel.py").write_text(code)
        return kernel_folder()

    monkeypatch.setattr(machine, "PACKAGE", tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", "/cache")
    kinds = [("zen", True, "a"), ("sky", True, "a"), ("zen", False, "a"), ("zen", True, "b")]
    folders = {folder(*kind) for kind in kinds * 2}
    assert len(folders) == 4
    assert all(name.startswith("/cache/") for name in folders)


def test_a_containers_limit_counts_if_it_is_below_the_free_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "MEMORY_LIMITS", [tmp_path / "limit", tmp_path / "absent"])
    (tmp_path / "limit").write_text("3000000\n")
    assert machine.free_memory_mb() == 3
    (tmp_path / "limit").write_text("max\n")
    assert machine.free_memory_mb() > 3


@pytest.mark.parametrize(
    ("cuda", "devices", "model", "fault"),
    [
        (None, [], "", "without CUDA"),
        ("13.0", [], "gpu:tesla_V100:1", "too new for gpu:tesla_V100:1"),
        ("13.0", ["cuda"], "", "no kernel image"),
        ("12.6", [], "v100", None),
        ("13.0", [], "a100", None),
    ],
)
def test_a_gpu_is_refused_if_pytorch_cannot_use_it(
    monkeypatch, tmp_path, cuda, devices, model, fault
):
    (tmp_path / "torch.py").write_text(
        f"__version__ = '2'\nclass version: cuda = {cuda!r}\n"
        "def ones(*_, device): raise RuntimeError('no kernel image\\nHints')"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(InputError, match=fault) if fault else nullcontext():
        machine.require_gpu(devices, model)
