rule data:
    """Make an experiment's data. Local, since compute nodes often can't download."""
    input:
        inputs(paths.DATA),
    output:
        paths.DATA,
    log:
        "results/{preset}/logs/data/{experiment}.log",
    benchmark:
        "results/{preset}/usage/data/{experiment}.tsv"
    priority: 3
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **job_resources(paths.DATA),
    params:
        **job_params(paths.DATA),
    shell:
        RUN_JOB
