# Connects the rules to the plan, which knows the job behind every output path.

import os
import sys
from contextlib import contextmanager

import yaml
from snakemake.settings.types import RerunTrigger

from neuropriors.errors import InputError
from neuropriors.replication.pipeline import catalogue, launch, paths
from neuropriors.replication.pipeline.audit import is_stale
from neuropriors.replication.pipeline.digest import code_digest
from neuropriors.replication.pipeline.plan import Plan

# Jobs find this interpreter even where its virtual environment is not activated.
os.environ.update(PATH=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]))
# Jobs share compiled kernels here, and write nothing into the installation. The folder's name
# changes with the compiler's options, which Numba's cache does not notice.
KERNELS = f".snakemake/numba/{code_digest(['neuropriors.replication.training.kernel'])}"
os.environ.setdefault("NUMBA_CACHE_DIR", os.path.abspath(KERNELS))

ENVIRONMENT = os.path.join(workflow.basedir, "envs", "environment.yaml")
RUN_JOB = "{params.launch:q} {params.spec:q} --input {input:q} --output {output:q} --log {log:q}"


# Any one segment matches, so that the plan can answer a misspelt name with the nearest one.
wildcard_constraints:
    **dict.fromkeys(["preset", "experiment", "group", "seeds", "paper", "panel", "figure"], "[^/]+"),


@contextmanager
def one_message():
    """End on bad input with its message alone: Snakemake would add a traceback."""
    try:
        yield
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


with one_message():
    shipped = yaml.safe_load(Path(workflow.basedir, "config.yaml").read_bytes())
    plan = Plan(config, shipped)

if plan.config.data_dir != shipped["data_dir"] and not plan.config.data_folder.is_dir():
    logger.warning(f"data_dir {plan.config.data_dir!r} does not exist, so it has no recordings.")


def default_targets(wildcards):
    with one_message():
        return plan.of(plan.config.preset).targets


def job_of(pattern, wildcards):
    with one_message():
        return plan.job(pattern.format(**wildcards))


def inputs(pattern):
    """A job's inputs. Every job passes here, so this is also where stale outputs are caught."""

    def function(wildcards):
        job = job_of(pattern, wildcards)
        with one_message():
            stale = workflow.is_main_process and is_stale(job)
        if stale and RerunTrigger.PARAMS in workflow.rerun_triggers:
            workflow.dag.forcefiles.update(job.outputs)
        return job.inputs

    return function


def job_params(pattern):
    """A change of `spec` reruns a job. Snakemake does not track a parameter that takes `output`."""

    def launcher(wildcards, output):
        device = job_of(pattern, wildcards).device
        place = [f"--data-dir={plan.config.data_folder}", f"--device={device}"]
        return ["python", "-P", launch.__file__, *place]

    return {
        "spec": lambda wildcards: job_of(pattern, wildcards).spec,
        "launch": launcher,
        "caption": lambda wildcards, output: job_of(pattern, wildcards).caption,
    }


def job_resources(pattern):
    """What a job asks of a scheduler. Each retry asks for twice as much."""

    def asked(name):
        def amount(wildcards, attempt):
            return getattr(job_of(pattern, wildcards).resources, name) * 2 ** (attempt - 1)

        return amount

    return {
        "mem_mb": asked("mem_mb"),
        "runtime": asked("minutes"),
        "gpu": lambda wildcards: int(job_of(pattern, wildcards).device != "cpu"),
    }
