# {point} is empty, except in a sweep: there it is /sweeps/NAME/SETTING=VALUE.
# Snakemake reruns nothing for a parameter whose function takes `output`, such as a device.


rule data:
    """Make an experiment's data."""
    input:
        spec=spec_of(jobs.data),
        files=files_of(jobs.data),
    output:
        data="results/{preset}{point}/data/{experiment}/data.npz",
    log:
        "results/{preset}{point}/logs/data/{experiment}.log",
    benchmark:
        "results/{preset}{point}/usage/data/{experiment}.tsv"
    priority: priority_of(jobs.data)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        data_dir=lambda wildcards, output: CONFIG.data_folder,
    shell:
        "python -m neuropriors.replication data {input.spec:q} --files {input.files:q}"
        " --data-dir={params.data_dir:q} --output {output.data:q} &> {log:q}"


rule train:
    """Train one shard of an experiment's runs, on a CPU or a GPU."""
    input:
        spec=spec_of(jobs.train),
        data=inputs_of(jobs.train, "data"),
    output:
        models="results/{preset}{point}/models/{experiment}/{group}/{seeds}.npz",
    log:
        "results/{preset}{point}/logs/train/{experiment}/{group}/{seeds}.log",
    benchmark:
        "results/{preset}{point}/usage/train/{experiment}/{group}/{seeds}.tsv"
    priority: priority_of(jobs.train)
    conda:
        ENVIRONMENT
    resources:
        **gpu_requests(),
        mem_mb=memory,
        runtime=minutes,
    params:
        device=device,
    shell:
        "python -m neuropriors.replication train {input.spec:q} --data {input.data:q}"
        " --device {params.device} --output {output.models:q} &> {log:q}"


TABLES = {f"{name}/{table}" for name in CONFIG.experiments for table in catalogue.tables(name)}

# Outputs can't be functions, so this one rule is instantiated for each analysis of each manifest.
for experiment in CONFIG.experiments:
    for analysis, stated in catalogue.manifest(experiment).analyses.items():

        rule:
            """Turn an experiment's data and runs into tables."""
            name:
                f"measure_{experiment}_{analysis}".replace("-", "_")
            input:
                spec=spec_of(jobs.measure, name=analysis),
                data=inputs_of(jobs.measure, "data", name=analysis),
                models=inputs_of(jobs.measure, "models", name=analysis),
                files=files_of(jobs.measure, name=analysis),
            output:
                tables=[
                    f"results/{{preset}}{{point}}/tables/{{experiment}}/{table}.parquet"
                    for table in stated.tables
                ],
            log:
                f"results/{{preset}}{{point}}/logs/measure/{{experiment}}/{analysis}.log",
            benchmark:
                f"results/{{preset}}{{point}}/usage/measure/{{experiment}}/{analysis}.tsv"
            wildcard_constraints:
                experiment=experiment,
            priority: priority_of(jobs.measure, name=analysis)
            conda:
                ENVIRONMENT
            resources:
                mem_mb=memory,
                runtime=minutes,
            shell:
                "python -m neuropriors.replication measure {input.spec:q} --data {input.data:q}"
                " --models {input.models:q} --files {input.files:q} --output {output.tables:q}"
                " &> {log:q}"


rule misspelt_table:
    """Never runs: it answers with the nearest table, where Snakemake would find no rule."""
    input:
        one_message()(lambda wildcards: require(wildcards.unknown, TABLES, "table")),
    output:
        "results/{preset}/tables/{unknown}.parquet",
    log:
        "results/{preset}/logs/measure/{unknown}.log",
    wildcard_constraints:
        unknown=rf"(?!(?:{'|'.join(TABLES)})\.).+",
