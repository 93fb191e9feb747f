import os
import subprocess
import sys

import pytest

CALLER = """
from neuropriors.replication.training.kernel import kernel
from callee import value

@kernel
def call():
    return value()

print(call(), sum(call.stats.cache_hits.values()))
"""
CALLEE = """
from neuropriors.replication.training.kernel import part

@part
def value():
    return {}
"""


@pytest.mark.slow
def test_a_cached_kernel_is_reused_until_a_file_beside_it_changes(tmp_path):
    def value_and_cache_hits(value):
        (tmp_path / "callee.py").write_text(CALLEE.format(value))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, tmp_path / "caller.py"]
        return subprocess.check_output(command, env=environment, text=True).strip()

    (tmp_path / "caller.py").write_text(CALLER)
    assert [value_and_cache_hits(value) for value in (1, 1, 20)] == ["1 0", "1 1", "20 0"]
