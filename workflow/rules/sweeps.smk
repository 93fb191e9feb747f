# The rules of experiments.smk build each point of a sweep. These gather the points.


rule sweeps:
    """Build the sweeps in the config, and nothing else."""
    input:
        job_of(jobs.swept, CONFIG.preset),


rule sweep_table:
    """Stack one table of every point, with a column for each varied setting."""
    input:
        spec=spec_of(jobs.stack),
        tables=inputs_of(jobs.stack, "tables"),
    output:
        table="results/{preset}/sweeps/{sweep}/{table}.parquet",
    log:
        "results/{preset}/logs/sweeps/{sweep}/{table}.log",
    priority: AT_ONCE
    conda:
        ENVIRONMENT
    shell:
        "python -m neuropriors.replication stack {input.spec:q} --tables {input.tables:q}"
        " --output {output.table:q} &> {log:q}"


rule sweep_figure:
    """Draw the experiment's main score against the varied settings."""
    input:
        spec=spec_of(jobs.sweep),
        table=inputs_of(jobs.sweep, "tables"),
    output:
        png="results/{preset}/sweeps/{sweep}.png",
        pdf="results/{preset}/sweeps/{sweep}.pdf",
    log:
        "results/{preset}/logs/sweeps/{sweep}.log",
    priority: AT_ONCE
    conda:
        ENVIRONMENT
    shell:
        "python -m neuropriors.replication sweep {input.spec:q} --tables {input.table:q}"
        " --output {output:q} &> {log:q}"
