"""The digest moves with any code that a job can run, and with nothing else."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from neuropriors.replication.pipeline import digest

PACKAGE = {
    "__init__": "",
    "job/__init__": "",
    "job/helper": "def scale(): return 1",
    "tools/__init__": "from neuropriors.tools.used import rate\nfrom .unused import other",
    "tools/used": "from .deep import RATE\ndef rate(): return RATE",
    "tools/deep": "RATE = 1",
    "tools/unused": "def other(): return 1",
}


@pytest.fixture
def digest_of(tmp_path, monkeypatch):
    """`digest_of(job, **edits)`: the digest of a job's module, in a small package."""

    def forget():
        for function in vars(digest).values():
            getattr(function, "cache_clear", list)()

    def compute(job, **edits):
        edited = {name.replace("_", "/", 1): code for name, code in edits.items()}
        for name, code in (PACKAGE | edited | {"job/train": job}).items():
            path = tmp_path / f"neuropriors/{name}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(code, "utf-8")
        forget()
        return digest.code_digest("neuropriors.job.train")

    monkeypatch.setattr(digest, "SOURCE", tmp_path)
    yield compute
    forget()


@pytest.mark.parametrize(
    "job",
    [
        "from neuropriors.tools.used import rate",
        "from neuropriors.tools import rate",
        "from neuropriors.tools import *",
        "from neuropriors import tools",
        "import neuropriors.tools.used",
        "import neuropriors.tools as tools",
        "from ..tools.used import rate",
        "from .. import tools",
        "def train():\n    from ..tools import used",
        "class Model:\n    def fit(self):\n        import neuropriors.tools.deep",
        "used = import_module('neuropriors.tools.used')",
    ],
)
def test_every_way_of_importing_is_followed(digest_of, job):
    assert digest_of(job) != digest_of(job, tools_deep="RATE = 2")
    assert digest_of(job) == digest_of(job, job_helper="def scale(): return 2")


def test_a_neighbour_that_the_package_loads_counts_only_if_loading_it_acts(digest_of):
    job = "from neuropriors.tools.used import rate"
    assert digest_of(job) == digest_of(job, tools_unused="A, B = 1, 2\ndef other(): return 2")
    for act in ("np.seterr(all='raise')", "deep.RATE = 2", "os.environ['A'] = 'b'"):
        assert digest_of(job) != digest_of(job, tools_unused=act)
        assert digest_of(job) != digest_of(job, job___init__=act)


EXPERIMENT = """
from neuropriors.tools.deep import RATE
from neuropriors.tools.unused import other
LEVELS, CAPTION = (1, 2), "Words."
SIDE = 3
NOTE = "More words."
class Train: side = SIDE * RATE
class Measure: limit = 1
def caption(): return NOTE + other()
MANIFEST = Manifest(caption(), "A title", LEVELS)
"""


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("A title", "Another", False),
        ("More words", "Others", False),
        ("NOTE + other()", "NOTE", False),
        ("limit = 1", "limit = 2", False),
        ("SIDE = 3", "SIDE = 4", True),
        ("(1, 2)", "(1, 3)", True),
        ("MANIFEST =", "Train.side = 0\nMANIFEST =", True),
    ],
)
def test_of_a_module_with_a_manifest_only_what_a_job_uses_counts(digest_of, old, new, counts):
    job, edited = "from neuropriors.job import LEVELS, Train", EXPERIMENT.replace(old, new)
    before, after = (digest_of(job, job___init__=code) for code in (EXPERIMENT, edited))
    assert (before != after) == counts


def test_a_module_with_a_manifest_passes_on_only_the_imports_that_a_job_uses(digest_of):
    def of(job, **edits):
        return digest_of(job, **{"job___init__": EXPERIMENT} | edits)

    job, whole = "from neuropriors.job import Train", "from neuropriors import job"
    assert of(job) != of(job, tools_deep="RATE = 2")
    assert of(job) == of(job, tools_unused="def other(): return 2")
    assert of(whole) != of(whole, job___init__=EXPERIMENT.replace("limit = 1", "limit = 2"))
    assert of(whole) == of(whole, job___init__=EXPERIMENT.replace("A title", "Another"))


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        ("x = (1, 'a')", '"""A docstring."""\nx = (\n  1,  # one\n  "a",\n)', True),
        ("raise InputError('No.')", "raise InputError(f'No {name!r}. {hint(name)}')", True),
        ("x = 1", "x = 1\nlog.info('x is %d', x)", True),
        ("warnings.warn('a')", "warnings.warn(f'b {x}')", True),
        ("raise InputError('No.')", "raise KeyError('No.')", False),
        ("if x > 1: raise InputError('No.')", "if x > 2: raise InputError('No.')", False),
        ("raise StopIteration(1)", "raise StopIteration(2)", False),
        ("log.info('%s', 1)", "log.info('%s', rng.random())", False),
        ("log.append(1)", "log.append(2)", False),
        ("x = 1", "x = 1.0", False),
        ("x = 0", "x = False", False),
        ("x = ''", "x = None", False),
        ("x = a[1:]", "x = a[:1]", False),
        ("x = {**a, b: c}", "x = {b: a, **c}", False),
        ("x = f'{a:.1f}'", "x = f'{a:.2f}'", False),
        ("if a:\n  b()\nc()", "if a:\n  b()\n  c()", False),
    ],
)
def test_what_counts_as_a_change(digest_of, before, after, same):
    assert (digest_of(before) == digest_of(after)) == same


@pytest.mark.slow
@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13", "3.14"])
def test_other_pythons_agree_on_the_whole_package(version):
    python = shutil.which(f"python{version}")
    ours = version == "{}.{}".format(*sys.version_info)
    if ours or not python or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip(f"needs Python {version} on the path, beside the one that runs the tests")
    files = [path.relative_to(digest.SOURCE) for path in digest.SOURCE.glob("neuropriors/**/*.py")]
    modules = [".".join(Path(file).with_suffix("").parts) for file in files]
    code = f"import sys, {digest.__name__} as digest; print(digest.code_digest(*sys.argv[1:]))"
    theirs = subprocess.check_output([python, "-c", code, *modules], cwd=digest.SOURCE, text=True)
    assert theirs.strip() == digest.code_digest(*modules)
