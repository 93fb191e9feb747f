"""On a job's PYTHONPATH, this records which of our modules its stage loads, and whose it calls.

It watches Python's own imports, and shares no code with the digest that it checks.
"""

import json
import os
import sys
from functools import wraps
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import FunctionType

called = set()
execute = SourceFileLoader.exec_module


def watched(function):
    @wraps(function)
    def call(*arguments, **keywords):
        spec = getattr(arguments[0], "spec", None) if arguments else None
        if not (isinstance(spec, dict) and spec["stage"] == function.__name__):
            called.add(function.__module__)
            return function(*arguments, **keywords)
        called.clear()
        before = set(sys.modules)
        function(*arguments, **keywords)
        loaded = [name for name in set(sys.modules) - before if name.startswith("neuropriors.")]
        seen = {"spec": spec, "loaded": loaded, "called": [function.__module__, *called]}
        Path(os.environ["WITNESS_FOLDER"], f"{os.getpid()}.json").write_text(json.dumps(seen))
        return None

    return call


def execute_and_watch(loader, module):
    execute(loader, module)
    if module.__name__.startswith("neuropriors"):
        for name, value in vars(module).items():
            if isinstance(value, FunctionType) and value.__module__ == module.__name__:
                setattr(module, name, watched(value))


if "neuropriors.replication" in sys.orig_argv:
    SourceFileLoader.exec_module = execute_and_watch
