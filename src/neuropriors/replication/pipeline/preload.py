"""Spare short jobs their imports, which take twice as long as drawing a panel does.

While Snakemake runs, one process keeps pandas and Matplotlib loaded. A short job hands it its
command and its log, and a fork of that process does the work. Where there is no such process, as
under conda or when a command is run by hand, the job does the same work itself.
"""

import atexit
import json
import os
import socket
import socketserver
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from io import BytesIO
from select import select
from tempfile import TemporaryDirectory
from typing import Any

from neuropriors.replication.pipeline.stored import loaded_libraries

ADDRESS = "NEUROPRIORS_PRELOADED"  # the environment variable that has the socket's path
SHORT_STAGES = "panel", "figure", "verdicts", "claims", "stack", "sweep"
LIBRARIES = "pandas", "pyarrow.parquet", "pydantic.main", "pypdf", "scipy.special"


def start() -> None:
    """Serve until this process ends. Only Linux can safely fork with those libraries loaded."""
    if sys.platform == "linux":
        folder = TemporaryDirectory()  # which other users can't enter
        os.environ[ADDRESS] = f"{folder.name}/socket"
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", "neuropriors.replication", "preload"],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )
        atexit.register(folder.cleanup)
        atexit.register(server.communicate)


def serve(job: Callable[[list[str]], int]) -> None:
    """Run `job` in a fork for each request, until stdin closes."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            _, (log,), *_ = socket.recv_fds(self.request, 1, 1)
            for stream in sys.stdout, sys.stderr:
                os.dup2(log, stream.fileno())
            status = job(json.loads(self.rfile.readline()))
            sys.stdout.flush()
            self.wfile.write(bytes([status]))

    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
        def verify_request(self, *_: Any) -> bool:
            load_libraries()  # only now, since a run may have no short job
            return True

    with Server(os.environ[ADDRESS], Handler) as server:
        while sys.stdin not in select([server, sys.stdin], [], [])[0]:
            server.handle_request()
            server.service_actions()  # collects the forks that have ended


@cache
def load_libraries() -> None:
    for name in LIBRARIES:
        import_module(name)
    matplotlib, figures = import_module("matplotlib"), import_module("matplotlib.figure")
    figure = figures.Figure()
    figure.suptitle("Saving loads the rest.")
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        for kind in "png", "pdf":
            figure.savefig(BytesIO(), format=kind)
    import_module("pyarrow").table({"a": ["b"]}).to_pandas()  # whose first call is slow
    loaded_libraries()  # which looks up their versions once, for all the forks


def delegate(words: Sequence[str]) -> int | None:
    """The exit status of a job that a fork has run, or None if the job is left to the caller."""
    if words and words[0] in SHORT_STAGES and ADDRESS in os.environ:
        with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.connect(os.environ[ADDRESS])
            socket.send_fds(connection, [b"."], [sys.stderr.fileno()])
            connection.sendall(f"{json.dumps(list(words))}\n".encode())
            return next(iter(connection.recv(1)), None)
    return None
