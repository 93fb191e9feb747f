# The rules of experiments.smk build each point of a sweep. These gather the points.


localrules:
    sweep_table,
    sweep_figure,


rule sweeps:
    """Build the sweeps in the config, and nothing else."""
    input:
        [f"results/{CONFIG.preset}/{file}" for file in sweeps.targets(CONFIG)],


rule sweep_table:
    """Stack one table of every point, with a column for each varied setting."""
    input:
        tables=one_message()(lambda w: points_of(w.preset).tables(w.sweep, w.table)),
    output:
        table="results/{preset}/sweeps/{sweep}/{table}.parquet",
    log:
        "results/{preset}/logs/sweeps/{sweep}/{table}.log",
    priority: costs.AT_ONCE
    conda:
        ENVIRONMENT
    params:
        run=launcher,
        spec=lambda w: spec("sweep_table", values=points_of(w.preset).values(w.sweep)),
    shell:
        "{params.run} {params.spec:q} --tables {input.tables:q} --output {output.table:q} &> {log:q}"


rule sweep_figure:
    """Draw the experiment's main score against the varied settings."""
    input:
        table=one_message()(lambda w: points_of(w.preset).score_table(w.sweep)),
    output:
        png="results/{preset}/sweeps/{sweep}.png",
        pdf="results/{preset}/sweeps/{sweep}.pdf",
    log:
        "results/{preset}/logs/sweeps/{sweep}.log",
    priority: costs.AT_ONCE
    conda:
        ENVIRONMENT
    params:
        run=launcher,
        spec=lambda w: spec("sweep_figure", **points_of(w.preset).figure(w.sweep)),
    shell:
        "{params.run} {params.spec:q} --tables {input.table:q} --output {output:q} &> {log:q}"
