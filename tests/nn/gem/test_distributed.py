"""An encoded model under `DistributedDataParallel`, on the loopback interface."""

import multiprocessing
import socket
import subprocess
import sys
from datetime import timedelta

import pytest
import torch
from torch import distributed, nn
from torch import multiprocessing as workers
from torch.testing import assert_close

from neuropriors.nn.gem import encode

pytestmark = pytest.mark.slow


def network():
    model = nn.Sequential(nn.Linear(6, 5), nn.BatchNorm1d(5), nn.Linear(5, 2))
    return nn.Sequential(encode(model, "random_basis", 3))


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_basis_is_not_among_the_buffers_that_each_pass_sends(is_compiled, distribute):
    wrapper, sent = distribute(network()), []
    wrapper._distributed_broadcast_coalesced = lambda buffers, *_: sent.append(len(buffers))
    model = torch.compile(wrapper, backend="eager") if is_compiled else wrapper
    for _ in range(3):
        model(torch.randn(4, 6)).sum().backward()
    assert sent == [3, 3, 3]


def test_a_program_without_a_random_basis_gets_no_global_hook():
    code = """
from torch import nn
from neuropriors.nn import gem
gem.encode(nn.Linear(64, 10), "gem", 3)
assert not nn.modules.module._global_module_registration_hooks
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def train_one_rank(rank, folder, batches):
    store = distributed.FileStore(str(folder / "store"), 2)
    patience = timedelta(seconds=60)
    distributed.init_process_group("gloo", store=store, rank=rank, world_size=2, timeout=patience)
    torch.manual_seed(rank)
    model = nn.parallel.DistributedDataParallel(encode(nn.Linear(6, 2), "random_basis", 3))
    with model.join():
        for _ in range(batches[rank]):
            model(torch.randn(4, 6)).square().mean().backward()
    gradient = model.module.coefficients.grad if all(batches) else 0
    torch.save([model.state_dict(), gradient], folder / str(rank))
    distributed.destroy_process_group()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("batches", [(3, 3), (3, 0)])
def test_ranks_that_drew_different_bases_train_one_model(tmp_path, monkeypatch, batches):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))
    workers.start_processes(train_one_rank, (tmp_path, batches), nprocs=2, start_method="fork")
    assert_close(torch.load(tmp_path / "0"), torch.load(tmp_path / "1"), atol=0, rtol=0)
