"""A fingerprint of the code that a job runs, found without importing it.

Snakemake does not see a change in an imported module. So a job's parameters hold a digest of its
module and of everything of ours that it imports, without comments, docstrings or layout.
"""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

SOURCE = Path(__file__).parents[3]


def fingerprint(texts: Iterable[str]) -> str:
    """A short hash of some texts, in order."""
    return sha256("\0".join(texts).encode()).hexdigest()[:16]


def code_digest(modules: Iterable[str]) -> str:
    """The fingerprint of `modules` and of all that they import from this package."""
    return fingerprint(parsed(module)[0] for module in sorted(reachable(modules)))


def reachable(modules: Iterable[str]) -> set[str]:
    """`modules`, and the modules of this package that they import, directly or not."""
    found, waiting = set(), list(modules)
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += parsed(module)[1]
    return found


def source_file(module: str) -> Path:
    return SOURCE / f"{module.replace('.', '/')}.py"


@cache
def parsed(module: str) -> tuple[str, tuple[str, ...]]:
    """A module's own fingerprint and its imports. A package's `__init__.py` only re-exports."""
    tree = ast.parse(source_file(module).read_bytes())
    imports: list[str] = []
    for node in ast.walk(tree):
        imports += imported(node)
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    ours = (name for name in imports if name.startswith("neuropriors."))
    return fingerprint([ast.unparse(tree)]), tuple(n for n in ours if source_file(n).is_file())


def imported(node: ast.AST) -> Iterator[str]:
    """The dotted names that an import statement may refer to."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
