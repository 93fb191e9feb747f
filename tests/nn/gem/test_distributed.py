"""An encoded model under `DistributedDataParallel`, on the loopback interface."""

import multiprocessing
import socket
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
def test_a_basis_is_broadcast_at_the_first_pass_and_other_buffers_at_each(is_compiled, distribute):
    wrapper, sent = distribute(network()), []
    wrapper._distributed_broadcast_coalesced = lambda buffers, *_: sent.append(len(buffers))
    model = torch.compile(wrapper, backend="eager") if is_compiled else wrapper
    for _ in range(3):
        model(torch.randn(4, 6)).sum().backward()
    assert sent == [4 + 3, 3, 3]


def train_one_rank(rank, folder):
    store = distributed.FileStore(str(folder / "store"), 2)
    patience = timedelta(seconds=60)
    distributed.init_process_group("gloo", store=store, rank=rank, world_size=2, timeout=patience)
    torch.manual_seed(rank)
    model = nn.parallel.DistributedDataParallel(encode(nn.Linear(6, 2), "random_basis", 3))
    for _ in range(3):
        model(torch.randn(4, 6)).square().mean().backward()
    torch.save([model.state_dict(), model.module.coefficients.grad], folder / str(rank))
    distributed.destroy_process_group()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_ranks_that_drew_different_bases_train_one_model(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))
    workers.start_processes(train_one_rank, (tmp_path,), nprocs=2, start_method="fork")
    assert_close(torch.load(tmp_path / "0"), torch.load(tmp_path / "1"), atol=0, rtol=0)
