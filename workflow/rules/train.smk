rule train:
    """Train one shard of an experiment's runs as a stacked ensemble."""
    input:
        inputs(paths.MODELS),
    output:
        paths.MODELS,
    log:
        "results/{preset}/logs/train/{experiment}/{group}/{seeds}.log",
    benchmark:
        "results/{preset}/usage/train/{experiment}/{group}/{seeds}.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        **job_resources(paths.MODELS),
    params:
        **job_params(paths.MODELS),
    shell:
        RUN_JOB
