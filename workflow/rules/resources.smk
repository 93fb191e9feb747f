# What each job asks for, and which go first.

FIRST = "fig1", "fig2b"  # the figure and the panel that a newcomer waits for
AT_ONCE = 1000  # a priority above every experiment's
GPUS = set()  # the devices of the jobs that are about to run

# A cluster has --jobs, and there a limit on memory would cap each job's request.
LOCAL = workflow.is_main_process and workflow.nodes is None
if LOCAL and "mem_mb" not in workflow.global_resources:
    workflow.register_resource("mem_mb", machine.free_memory_mb())


def needs(wildcards):
    return catalogue.manifest(wildcards.experiment).resources


def memory(wildcards, attempt):
    """With room for the two Snakemake processes in a Slurm job. Each retry asks for double."""
    return (needs(wildcards).mem_mb + 400) * 2 ** (attempt - 1)


def minutes(wildcards, attempt):
    return needs(wildcards).minutes * 2 ** (attempt - 1)


def gpu_of(wildcards):
    """The GPU that a shard trains on, if any."""
    settings = plan_of(wildcards.preset).settings(wildcards.point, wildcards.experiment)
    chosen = CONFIG.device or settings.device
    return None if needs(wildcards).cpu_only or chosen == "cpu" else chosen


def device(wildcards, output):
    """Slurm shows a job only the GPU that it was given, whatever its number on the node."""
    gpu = gpu_of(wildcards)
    return "cuda" if gpu and workflow.remote_exec else gpu or "cpu"


def gpu_requests():
    """The resources that only a job on a GPU asks for. Others keep any default of that name."""
    asked = {"gpu": 1, "gpu_model": CONFIG.gpu_model}
    asked = {"gres": CONFIG.gpu_gres} if CONFIG.gpu_gres else asked
    asked["slurm_partition"] = CONFIG.gpu_partition
    defaults = workflow.resource_settings.default_resources or {}

    def request(name):
        usual = str(defaults[name].raw).strip("'\"") if name in defaults else None
        return lambda wildcards: asked[name] if gpu_of(wildcards) else usual

    return {name: request(name) for name in asked if asked[name]}


@one_message()
def check_gpu():
    """A login node has no GPU to try, so there only PyTorch's build is checked."""
    if GPUS:
        here = sorted(GPUS) if workflow.local_exec else []
        machine.require_gpu(here, CONFIG.gpu_gres or CONFIG.gpu_model or "")


@cache
def first_files(preset):
    first = [p for p in catalogue.panels(CONFIG.chosen) if p.id in FIRST or p.figure in FIRST]
    panels = [job_of(jobs.panel, preset, paper=p.paper, panel=p.id) for p in first]
    return {path for panel in panels for job in panel.lineage() for path in job.outputs}


def priority_of(stage, **fixed):
    """What the first figures need goes first, and then the experiments with the shortest jobs."""

    def priority(wildcards):
        # Snakemake asks this of just the jobs that must run, before it starts any.
        if stage is jobs.train and (gpu := gpu_of(wildcards)):
            GPUS.add(gpu)
        if job_of(stage, **wildcards, **fixed).outputs[0] in first_files(wildcards.preset):
            return AT_ONCE
        order = sorted(CONFIG.experiments, key=lambda n: catalogue.manifest(n).resources.minutes)
        return len(order) - order.index(wildcards.experiment)

    return priority


def lift_rate_limit():
    """Snakemake's limit on submissions gains an endless timer with each job that ends.

    Late in a run they take half a core. This is our one use of its internals, and only saves time.
    """
    if workflow.local_exec:
        with suppress(AttributeError):
            workflow.scheduler.job_rate_limiter = None
