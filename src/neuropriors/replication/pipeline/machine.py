"""What the pipeline asks of the machine that it runs on: its memory, its CPU and its GPU."""

import os
import re
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

from neuropriors.errors import InputError

PACKAGE = Path(__file__).resolve().parents[2]
# A container's limit, in the second version of cgroups and in the first.
MEMORY_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"
BEFORE_TURING = r"k80|m[46]0|p(4|40|100)\b|v100|10[678]0|titan_?[xv]"  # which CUDA 13 dropped
# In a process of its own, so that Snakemake holds neither PyTorch nor the GPU.
PROBE = """
import sys, torch
print(torch.__version__, torch.version.cuda, flush=True)
for device in sys.argv[1:]:
    try:
        torch.ones(2, device=device).sum().item()
    except Exception as error:
        sys.exit(str(error).splitlines()[0])
"""


def free_memory_mb() -> int:
    import psutil

    limits = (path.read_text().strip() for path in map(Path, MEMORY_LIMITS) if path.exists())
    return min([psutil.virtual_memory().available, *map(int, filter(str.isdigit, limits))]) // 10**6


def use_widest_vectors() -> None:
    """Let Numba's loops fill AVX-512's registers; on Intel's CPUs, LLVM would use half of each."""
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()
    if features.get("avx512f"):
        os.environ.setdefault("NUMBA_CPU_FEATURES", f"{features.flatten()},-prefer-256-bit")


def kernel_folder() -> str:
    """Where all jobs with this source, on this kind of CPU, share their compiled kernels.

    Numba writes its cache without a lock, so two kinds of CPU in one folder can swap machine code.
    It also overlooks an edit to any file but the kernel's own.
    """
    from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

    kind = sha256(f"{get_host_cpu_name()} {get_host_cpu_features().flatten()}".encode())
    for path in sorted(PACKAGE.rglob("*.py")):
        kind.update(path.read_bytes())
    cache = Path(os.environ.get("NUMBA_CACHE_DIR", ".snakemake/numba"))
    return str(cache.absolute() / kind.hexdigest()[:16])


def require_gpu(devices: list[str], model: str = "") -> None:
    """Stop unless PyTorch computes on `devices`, and is built for a cluster's GPU `model`."""
    probe = subprocess.run([sys.executable, "-c", PROBE, *devices], capture_output=True, text=True)
    torch, _, cuda = probe.stdout.strip().partition(" ")
    if cuda == "None":
        fault = "it was built without CUDA"
    elif probe.returncode:
        fault = "".join(probe.stderr.splitlines()[-1:]).rstrip(".")
    elif int(cuda.partition(".")[0]) >= 13 and re.search(BEFORE_TURING, model.lower()):
        fault = f"it was built for CUDA {cuda}, which is too new for {model}"
    else:
        return
    raise InputError(
        f"PyTorch {torch} can't train on the GPU: {fault}. Install a build for your GPU from "
        "pytorch.org, or pass --config device=cpu."
    )
