# {point} is empty, except in a sweep: there it is /sweeps/NAME/SETTING=VALUE.


rule data:
    """Make an experiment's data."""
    input:
        files=users_tables,
    output:
        data="results/{preset}{point}/data/{experiment}/data.npz",
    log:
        "results/{preset}{point}/logs/data/{experiment}.log",
    benchmark:
        "results/{preset}{point}/usage/data/{experiment}.tsv"
    priority: cheap_first
    conda:
        ENVIRONMENT
    params:
        run=launcher,
        spec=data_spec,
        data_dir=lambda wildcards, output: CONFIG.data_folder,
    shell:
        "{params.run} {params.spec:q} --files {input.files:q} --data-dir={params.data_dir:q}"
        " --output {output.data:q} &> {log:q}"


rule train:
    """Train one shard of an experiment's runs as a stacked ensemble."""
    input:
        data=data_file,
    output:
        models="results/{preset}{point}/models/{experiment}/{group}/{seeds}.npz",
    log:
        "results/{preset}{point}/logs/train/{experiment}/{group}/{seeds}.log",
    benchmark:
        "results/{preset}{point}/usage/train/{experiment}/{group}/{seeds}.tsv"
    wildcard_constraints:
        preset=ON_CPU,
    priority: cheap_first
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=launcher,
        spec=train_spec,
        device=lambda wildcards, output: "cpu",
    shell:
        "{params.run} {params.spec:q} --data {input.data:q} --device {params.device}"
        " --output {output.models:q} &> {log:q}"


use rule train as train_gpu with:
    wildcard_constraints:
        preset=ON_GPU,
    resources:
        mem_mb=memory,
        runtime=minutes,
        gpu=1,
    params:
        device=device,


# Outputs can't be functions, so this one rule is instantiated for each analysis of each manifest.
for experiment, manifest in MANIFESTS.items():
    for analysis in manifest.analyses:

        rule:
            """Turn an experiment's data and runs into tables."""
            name:
                f"measure_{experiment}_{analysis.name}".replace("-", "_")
            input:
                data=data_file,
                models=partial(shard_files, analysis),
                files=recordings(analysis),
            output:
                tables=[
                    f"results/{{preset}}{{point}}/tables/{{experiment}}/{table}.parquet"
                    for table in analysis.tables
                ],
            log:
                f"results/{{preset}}{{point}}/logs/measure/{{experiment}}/{analysis.name}.log",
            benchmark:
                f"results/{{preset}}{{point}}/usage/measure/{{experiment}}/{analysis.name}.tsv"
            wildcard_constraints:
                experiment=experiment,
            priority: cheap_first
            conda:
                ENVIRONMENT
            resources:
                mem_mb=memory,
                runtime=minutes,
            params:
                run=launcher,
                spec=partial(measure_spec, analysis),
            shell:
                "{params.run} {params.spec:q} --data {input.data:q} --models {input.models:q}"
                " --files {input.files:q} --output {output.tables:q} &> {log:q}"


rule misspelt_table:
    """Never runs: it answers with the nearest table, where Snakemake would find no rule."""
    input:
        lambda wildcards: choose(TABLES, wildcards.unknown, "table"),
    output:
        "results/{preset}/tables/{unknown}.parquet",
    log:
        "results/{preset}/logs/measure/{unknown}.log",
    wildcard_constraints:
        unknown=rf"(?!(?:{'|'.join(TABLES)})\.).+",
