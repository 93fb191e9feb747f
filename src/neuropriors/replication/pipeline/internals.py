"""Every change that we make to Snakemake's private state, with the reason for it.

Its hooks are given no jobs, so the progress bar and the summary also read `workflow.dag` and
`workflow.scheduler`. pyproject.toml bounds Snakemake to the version on which all this is tested.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.api import Workflow
from snakemake.resources import Resources
from snakemake.settings.types import RerunTrigger
from snakemake.workflow import DAG

from neuropriors.replication.pipeline.audit import Spec, stored_spec, with_upstream


def before(owner: type, method: str, action: Callable[[Any], None]) -> None:
    original = getattr(owner, method)

    def both(self: Any, *arguments: Any, **keywords: Any) -> Any:
        action(self)
        return original(self, *arguments, **keywords)

    setattr(owner, method, both)


def when_planned(review: Callable[[Any], None]) -> None:
    """Call `review(dag)` when the graph is whole, but what must run is open. No hook does that."""
    before(DAG, "check_incomplete", review)


def rerun_stale(dag: Any) -> None:
    """Force each job whose outputs record another spec. `--forcerun` would make it a target too.

    A damaged or newer file raises InputError here, before Snakemake can delete it.
    """
    makers = {path: job for job in dag.jobs for path in job.output}

    @cache
    def spec_of(path: str) -> Spec:
        if not (job := makers.get(path)):
            return stored_spec(path)
        return with_upstream(job.params.spec, job.input, job.input.get("files", []), spec_of)

    stored = {path: stored_spec(path) for path in makers if Path(path).exists()}
    if RerunTrigger.PARAMS in dag.workflow.rerun_triggers:
        dag.forcefiles.update(path for path in stored if stored[path] not in (None, spec_of(path)))


def share_options(workflow: Any) -> None:
    """Have `train_gpu` follow the options that name `train`, whose own jobs ask for no GPU."""
    resources = workflow.resource_settings._parsed_overwrite_resources
    cpu = dict(resources.get("train", {}))
    gpu = resources["train_gpu"] = Resources(cpu | dict(resources.get("train_gpu", {})))
    if "gres" in gpu and "gpu" in str(gpu["gres"].raw):
        gpu["gpu"] = 0  # or the Slurm plugin would ask with --gpus as well
    if "gres" in cpu and "gpu" in str(cpu["gres"].raw):
        del cpu["gres"]
    resources["train"] = Resources({name: cpu[name] for name in cpu if "gpu" not in name})
    also_gpu(workflow.resource_settings, "_parsed_overwrite_threads")

    def share_the_rest(workflow: Any) -> None:  # these arrive once the Snakefile has been read
        also_gpu(workflow.dag_settings, "forcerun", "until", "omit_from", "allowed_rules")
        also_gpu(workflow.scheduling_settings, "prioritytargets")
        also_gpu(workflow.group_settings, "overwrite_groups")

    before(Workflow, "_prepare_dag", share_the_rest)


def also_gpu(settings: Any, *options: str) -> None:
    """Add `train_gpu` to each of these sets or mappings of rules that has `train`."""
    for option in options:
        rules: Any = getattr(settings, option, None) or ()
        if "train" in rules:
            mapped = isinstance(rules, Mapping)
            more = {"train_gpu": rules["train"], **rules} if mapped else {"train_gpu", *rules}
            setattr(settings, option, more)


def run_first(dag: Any, paths: Iterable[str]) -> None:
    """Put these files' jobs ahead, unless the user chose others. `--prioritize` adds targets."""
    if not (dag.priorityfiles or dag.priorityrules):
        dag.priorityfiles.update(paths)


def lift_rate_limit(workflow: Any) -> None:
    """The limit on submissions gains one more endless timer with each job that ends.

    Late in a run they take half a core, and local jobs are limited by the cores anyway.
    """
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None
