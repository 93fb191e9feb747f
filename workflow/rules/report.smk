rule panel:
    """Draw one panel as soon as its tables exist."""
    input:
        tables=drawn_tables,
    output:
        png=report(
            "results/{preset}/panels/{paper}/{panel}.png",
            caption="../report/caption.rst",
            category="Panels",
            subcategory="{paper}",
            labels={"panel": "{panel}"},
        ),
        pdf="results/{preset}/panels/{paper}/{panel}.pdf",
    log:
        "results/{preset}/logs/panel/{paper}/{panel}.log",
    benchmark:
        "results/{preset}/usage/panel/{paper}/{panel}.tsv"
    priority: costs.AT_ONCE
    conda:
        ENVIRONMENT
    params:
        run=launcher,
        spec=panel_spec,
        caption=caption,
    shell:
        "{params.run} {params.spec:q} --tables {input.tables:q} --output {output:q} &> {log:q}"


rule figure:
    """Put a figure together from its panels."""
    input:
        panels=panel_files,
    output:
        png=report(
            "results/{preset}/figures/{paper}/{figure}.png",
            caption="../report/caption.rst",
            category="Figures",
            subcategory="{paper}",
            labels={"figure": "{figure}"},
        ),
        pdf="results/{preset}/figures/{paper}/{figure}.pdf",
    log:
        "results/{preset}/logs/figure/{paper}/{figure}.log",
    benchmark:
        "results/{preset}/usage/figure/{paper}/{figure}.tsv"
    priority: costs.AT_ONCE
    conda:
        ENVIRONMENT
    params:
        run=launcher,
        spec=figure_spec,
        caption=caption,
    shell:
        "{params.run} {params.spec:q} --figures {input.panels:q} --output {output:q} &> {log:q}"


rule panels:
    """List every panel with its experiment and caption."""
    log:
        "results/panels.txt",
    conda:
        ENVIRONMENT
    params:
        listing=lambda wildcards: catalogue.listing(CONFIG.chosen),
    shell:
        "printf '%s\\n' {params.listing:q} | tee {log:q}"


rule verdicts:
    """Test one experiment's claims on its tables."""
    input:
        tables=claim_tables,
    output:
        verdicts="results/{preset}/verdicts/{experiment}.parquet",
        readings="results/{preset}/readings/{experiment}.parquet",
        numbers="results/{preset}/values/{experiment}.parquet",
    log:
        "results/{preset}/logs/verdicts/{experiment}.log",
    benchmark:
        "results/{preset}/usage/verdicts/{experiment}.tsv"
    priority: costs.AT_ONCE
    conda:
        ENVIRONMENT
    params:
        run=launcher,
        spec=verdicts_spec,
    shell:
        "{params.run} {params.spec:q} --tables {input.tables:q} --output {output:q} &> {log:q}"


rule claims:
    """Gather the verdicts, the readings and the values of all experiments, into a table each."""
    input:
        verdicts=[f"results/{{preset}}/verdicts/{name}.parquet" for name in WITH_CLAIMS],
        readings=[f"results/{{preset}}/readings/{name}.parquet" for name in WITH_CLAIMS],
        numbers=[f"results/{{preset}}/values/{name}.parquet" for name in WITH_CLAIMS],
    output:
        claims=report(
            "results/{preset}/claims.parquet", caption="../report/claims.rst", category="Claims"
        ),
        readings="results/{preset}/readings.parquet",
        numbers="results/{preset}/values.parquet",
    log:
        "results/{preset}/logs/claims.log",
    benchmark:
        "results/{preset}/usage/claims.tsv"
    conda:
        ENVIRONMENT
    params:
        run=launcher,
        spec=lambda wildcards: spec("claims"),
    shell:
        "{params.run} {params.spec:q} --tables {input.verdicts:q} --readings {input.readings:q}"
        " --values {input.numbers:q} --output {output:q} &> {log:q}"


rule report_page:
    """Write the report: one file with every verdict, panel and table."""
    input:
        claims=rules.claims.output,
        tables=[f"results/{{preset}}/tables/{name}.parquet" for name in CHOSEN_TABLES],
        figures=[f"results/{{preset}}/{name}" for name in DRAWINGS],
        files=PUBLISHED,
    output:
        page="results/{preset}/report.html",
    log:
        "results/{preset}/logs/report.log",
    benchmark:
        "results/{preset}/usage/report.tsv"
    conda:
        ENVIRONMENT
    params:
        run=launcher,
        spec=report_spec,
    shell:
        "{params.run} {params.spec:q} --tables {input.claims:q} {input.tables:q}"
        " --figures {input.figures:q} --files {input.files:q} --output {output.page:q} &> {log:q}"
