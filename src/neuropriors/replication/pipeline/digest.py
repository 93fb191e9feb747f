"""A fingerprint of the code that a job runs, found without importing it.

Snakemake does not see a change in an imported module. So a job's spec holds a digest of its modules
and of all that they import from this package, less what can't change a result: comments,
docstrings, layout, and the wording of errors and log lines.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).parents[3]
# These word messages and keep records. Nothing in them may change a result.
EXEMPT = {
    "neuropriors.errors",
    "neuropriors.replication.pipeline.stored",
    "neuropriors.replication.training.progress",
}
MESSAGE = re.compile(r"(log|logger|logging|warnings)\.(debug|info|warn|warning|error|exception)")
DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef | ast.AnnAssign


def fingerprint(texts: Iterable[str]) -> str:
    """A short hash of some texts, in order."""
    return sha256("\0".join(texts).encode()).hexdigest()[:16]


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
        if step not in found and module not in EXEMPT and source_file(module):
            found.add(step)
            _, imports, at_once, acts = parsed(module)
            waiting += [(name, runs) for name in (imports if runs else at_once)]
            waiting += [(module.rpartition(".")[0], False), (module, runs or acts)]
    running = {module for module, runs in found if runs}
    return running, {module for module, _ in found} - running


@cache
def source_file(module: str) -> Path | None:
    """The file of one of our modules or packages."""
    stem = SOURCE / module.replace(".", "/")
    files = (stem / "__init__.py", stem.with_suffix(".py"))
    return next(filter(Path.is_file, files), None) if module.startswith("neuropriors") else None


@cache
def parsed(module: str) -> tuple[str, set[str], set[str], bool]:
    """A module's fingerprint, all its imports, those made at once, and whether loading it acts."""
    path = source_file(module) or Path()
    tree = ast.parse(path.read_bytes(), path)
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    names: list[ast.AST] = []
    text = essence(tree, names)
    imports, at_once = (set(imported(nodes, package)) for nodes in (names, tree.body))
    return fingerprint([text]), imports, at_once, any(map(has_effect, tree.body))


def imported(nodes: Iterable[ast.AST], package: str) -> Iterator[str]:
    """The dotted names that import statements, or strings for `import_module`, may refer to."""
    for node in nodes:
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                base = resolve_name("." * level + (module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in names))
            case ast.Constant(str(name)) if re.fullmatch(r"neuropriors(\.\w+)+", name):
                yield name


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
