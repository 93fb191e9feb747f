"""On a job's PYTHONPATH, this records which of our modules it loads, and whose functions it calls.

It watches Python's own imports, and shares no code with the digest that it checks.
"""

import atexit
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
        called.add(function.__module__)
        return function(*arguments, **keywords)

    return call


def execute_and_watch(loader, module):
    execute(loader, module)
    if module.__name__.startswith("neuropriors"):
        for name, value in vars(module).items():
            if isinstance(value, FunctionType) and value.__module__ == module.__name__:
                setattr(module, name, watched(value))


def testify():
    loaded = [name for name in sys.modules if name.split(".")[0] == "neuropriors"]
    seen = {"spec": json.loads(sys.argv[1]), "loaded": loaded, "called": list(called)}
    Path(os.environ["WITNESS_FOLDER"], f"{os.getpid()}.json").write_text(json.dumps(seen))


if any(word.endswith("launch.py") for word in sys.orig_argv):
    SourceFileLoader.exec_module = execute_and_watch
    atexit.register(testify)
