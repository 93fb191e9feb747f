rule panel:
    """Draw one panel as soon as its tables exist."""
    input:
        spec=spec_of(jobs.panel),
        tables=inputs_of(jobs.panel, "tables"),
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
    priority: AT_ONCE
    conda:
        ENVIRONMENT
    resources:
        mem_mb=400,
    params:
        caption=lambda w, output: catalogue.caption(CONFIG.experiments, w.panel),
    shell:
        "python -m neuropriors.replication panel {input.spec:q} --tables {input.tables:q}"
        " --output {output:q} &> {log:q}"


rule figure:
    """Put a figure together from its panels."""
    input:
        spec=spec_of(jobs.figure),
        panels=inputs_of(jobs.figure, "panels"),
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
    priority: AT_ONCE
    conda:
        ENVIRONMENT
    params:
        caption=lambda w, output: catalogue.caption(CONFIG.chosen, w.figure),
    shell:
        "python -m neuropriors.replication figure {input.spec:q} --figures {input.panels:q}"
        " --output {output:q} &> {log:q}"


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
        spec=spec_of(jobs.verdicts),
        tables=inputs_of(jobs.verdicts, "tables"),
    output:
        verdicts="results/{preset}/verdicts/{experiment}.parquet",
        readings="results/{preset}/readings/{experiment}.parquet",
        numbers="results/{preset}/values/{experiment}.parquet",
    log:
        "results/{preset}/logs/verdicts/{experiment}.log",
    priority: AT_ONCE
    conda:
        ENVIRONMENT
    shell:
        "python -m neuropriors.replication verdicts {input.spec:q} --tables {input.tables:q}"
        " --output {output:q} &> {log:q}"


rule claims:
    """Gather the verdicts, the readings and the values of all experiments, into a table each."""
    input:
        spec=spec_of(jobs.claims),
        tables=inputs_of(jobs.claims, "tables"),
    output:
        claims=report(
            "results/{preset}/claims.parquet", caption="../report/claims.rst", category="Claims"
        ),
        readings="results/{preset}/readings.parquet",
        numbers="results/{preset}/values.parquet",
    log:
        "results/{preset}/logs/claims.log",
    conda:
        ENVIRONMENT
    shell:
        "python -m neuropriors.replication claims {input.spec:q} --tables {input.tables:q}"
        " --output {output:q} &> {log:q}"


rule report_page:
    """Write the report: one file with every verdict, panel and table."""
    input:
        spec=spec_of(jobs.report),
        tables=inputs_of(jobs.report, "tables"),
        figures=inputs_of(jobs.report, "figures"),
        # Their content is in the spec, so their date, which a checkout sets, need not count.
        published=ancient(files_of(jobs.report)),
    output:
        page="results/{preset}/report.html",
    log:
        "results/{preset}/logs/report.log",
    conda:
        ENVIRONMENT
    shell:
        "python -m neuropriors.replication report {input.spec:q} --tables {input.tables:q}"
        " --figures {input.figures:q} --files {input.published:q} --output {output:q} &> {log:q}"
