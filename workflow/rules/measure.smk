declared = []

# Outputs can't be functions, so this one rule is instantiated for each analysis of each manifest.
for experiment in plan.config.experiments:
    for analysis in catalogue.manifest(experiment).analyses:
        tables = expand(
            paths.TABLE, experiment=experiment, table=list(analysis.tables), allow_missing=True
        )
        declared += [f"{experiment}/{table}.parquet" for table in analysis.tables]

        rule:
            """Turn an experiment's data and runs into tables."""
            name:
                f"measure_{experiment}_{analysis.name}".replace("-", "_")
            input:
                inputs(tables[0]),
            output:
                tables,
            log:
                f"results/{{preset}}/logs/measure/{experiment}/{analysis.name}.log",
            benchmark:
                f"results/{{preset}}/usage/measure/{experiment}/{analysis.name}.tsv"
            priority: 2
            conda:
                ENVIRONMENT
            resources:
                **job_resources(tables[0]),
            params:
                **job_params(tables[0]),
            shell:
                RUN_JOB


rule misspelt_table:
    """Never runs: the plan answers with the nearest table, where Snakemake would find no rule."""
    input:
        inputs("results/{preset}/tables/{unknown}"),
    output:
        "results/{preset}/tables/{unknown}",
    log:
        "results/{preset}/logs/measure/{unknown}.log",
    wildcard_constraints:
        unknown=f"(?!(?:{'|'.join(declared)})$).+",
