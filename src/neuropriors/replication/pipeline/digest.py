"""A fingerprint of the code that a job runs, found without importing it.

Snakemake does not see a change in an imported module. So a job's spec holds a digest of its modules
and of all that they import from this package, less what can't change a result: comments,
docstrings, layout, and the wording of errors and log lines.

An experiment's `__init__.py` holds its captions beside its settings. So a module with a MANIFEST
counts name by name: a job depends only on the definitions that it imports, and on those they use.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from neuropriors.replication.pipeline.stored import fingerprint

SOURCE = Path(__file__).parents[3]
# These word messages and keep records. Nothing in them may change a result.
EXEMPT = {
    "neuropriors.errors",
    "neuropriors.replication.pipeline.stored",
    "neuropriors.replication.training.progress",
}
MESSAGE = re.compile(r"(log|logger|logging|warnings)\.(debug|info|warn|warning|error|exception)")
DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef | ast.AnnAssign


@cache
def code_digest(*modules: str) -> str:
    """The fingerprint of all the code that `modules` can run."""
    return fingerprint(parsed(module)[0] for module in sorted(reach(modules)[0]))


def reach(modules: Iterable[str]) -> tuple[set[str], set[str]]:
    """The modules whose code `modules` can run, and the others that Python loads on the way.

    Importing `metrics.cinfom` loads `metrics`, and so every metric. Those count only if loading
    them does more than define names.
    """
    found: set[tuple[str, bool]] = set()
    waiting = [(module, True) for module in modules]
    while waiting:
        module, runs = step = waiting.pop()
        if step not in found and module not in EXEMPT and statements(module) is not None:
            found.add(step)
            _, imports, at_once, acts = parsed(module)
            waiting += [(name, False) for name in at_once]
            waiting += [(name, True) for name in imports if runs]
            waiting += [(module.rpartition(".")[0], False), (module, runs or acts)]
    running = {module for module, runs in found if runs}
    return running, {module for module, _ in found} - running


@cache
def source_file(module: str) -> Path | None:
    """The file of one of our modules or packages."""
    if not module.startswith("neuropriors"):
        return None
    # The folder is listed, because some file systems would find train.py for the class `Train`.
    stem = SOURCE / module.replace(".", "/")
    files = (stem / "__init__.py", stem.with_suffix(".py"))
    return next((f for f in files if f.is_file() and f in f.parent.iterdir()), None)


@cache
def body_of(module: str) -> list[ast.stmt]:
    path = source_file(module)
    return ast.parse(path.read_bytes(), path).body if path else []


@cache
def definitions(module: str) -> dict[str, list[ast.stmt]]:
    """The statements that bind each name of a module with a MANIFEST. Empty for other modules."""
    found: dict[str, list[ast.stmt]] = defaultdict(list)
    for statement in body_of(module):
        match statement:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                found[name].append(statement)
            case ast.Import(names) | ast.ImportFrom(names=names):
                for alias in names:
                    alone = copy(statement)
                    alone.names = [alias]
                    found[alias.asname or alias.name.partition(".")[0]].append(alone)
            case ast.Assign([target]) | ast.AnnAssign(target):
                for name in names_in(target):
                    found[name].append(statement)
    if "MANIFEST" not in found:
        return {}
    return {**found, "*": [s for name in found if name != "MANIFEST" for s in found[name]]}


@cache
def statements(name: str) -> list[ast.stmt] | None:
    """The code of one of our modules, or of a name in a module with a MANIFEST."""
    if source_file(name):
        return [s for s in body_of(name) if has_effect(s) or not definitions(name)]
    module, _, attribute = name.rpartition(".")
    return definitions(module).get(attribute)


@cache
def parsed(name: str) -> tuple[str, set[str], set[str], bool]:
    """A module's fingerprint, all its imports, those made at once, and whether loading it acts."""
    module = name if source_file(name) else name.rpartition(".")[0]
    is_package = (source_file(module) or Path()).stem == "__init__"
    package = module if is_package else module.rpartition(".")[0]
    body, nodes = statements(name) or [], list[ast.AST]()
    text = essence(body, nodes)
    imports, at_once = (set(imported(some, package)) for some in (nodes, body_of(module)))
    if definitions(module):
        imports |= {f"{module}.{used}" for statement in body for used in names_in(statement)}
    return fingerprint([text]), imports, at_once, any(map(has_effect, body))


def names_in(tree: ast.AST) -> list[str]:
    return [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]


def imported(nodes: Iterable[ast.AST], package: str) -> Iterator[str]:
    """The dotted names that import statements, or strings for `import_module`, may refer to.

    Whoever holds a whole module can use any name in it, which is written `module.*`.
    """
    for node in nodes:
        match node:
            case ast.Import(aliases):
                names = [alias.name for alias in aliases]
            case ast.ImportFrom(module, aliases, level):
                yield (base := resolve_name("." * level + (module or ""), package))
                names = [f"{base}.{alias.name}" for alias in aliases]
            case ast.Constant(str(name)) if re.fullmatch(r"neuropriors(\.\w+)+", name):
                names = [name]
            case _:
                continue
        yield from (name + rest for name in names for rest in ("", ".*"))


def has_effect(statement: ast.stmt) -> bool:
    """Whether a module's statement does more than give something a name."""
    match statement:
        case ast.Assign([target]):
            return any(isinstance(part, ast.Attribute | ast.Subscript) for part in ast.walk(target))
        case ast.Expr(ast.Constant()) | ast.If(ast.Name("TYPE_CHECKING")):
            return False
    return not isinstance(statement, DEFINITIONS)


def essence(node: Any, names: list[ast.AST]) -> str:
    """A syntax tree as text that is the same in every Python, without its messages.

    The nodes that may name a module are added to `names`, which spares a second walk.
    """
    if type(node) is list:
        return f"[{''.join([essence(item, names) for item in node])}]"
    if not isinstance(node, ast.AST):
        return f"{node!a},"
    if type(node) in (ast.Import, ast.ImportFrom, ast.Constant):
        names.append(node)
    elif type(node) in (ast.Expr, ast.Raise, ast.JoinedStr):
        match node:
            case ast.Expr(ast.Constant()):  # a docstring
                return ""
            case ast.Expr(ast.Call(function) as call) if MESSAGE.fullmatch(ast.unparse(function)):
                # A call within the message may have an effect, such as drawing a random number.
                inner = [n for n in ast.walk(call) if isinstance(n, ast.Call | ast.NamedExpr)]
                return essence(inner[1:], names).removeprefix("[]")
            case ast.Raise(ast.Call(ast.Name(error))) if error.endswith("Error"):
                return f"raise {error},"
            case ast.JoinedStr(parts):  # Python 3.12 pads f-strings with empty parts
                return "f" + essence([p for p in parts if getattr(p, "value", 0) != ""], names)
    # Later Pythons add fields, which are empty in code that 3.11 can parse.
    fields = [(name, getattr(node, name, None)) for name in node._fields if name != "ctx"]
    kept = [f"{name}={essence(v, names)}" for name, v in fields if v is not None and v != []]
    return f"{type(node).__name__}({''.join(kept)})"
