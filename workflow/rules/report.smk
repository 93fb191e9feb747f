rule verdicts:
    """Test one experiment's claims on its tables."""
    input:
        inputs(paths.VERDICTS),
    output:
        paths.VERDICTS,
        paths.OWN_READINGS,
    log:
        "results/{preset}/logs/verdicts/{experiment}.log",
    benchmark:
        "results/{preset}/usage/verdicts/{experiment}.tsv"
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **job_resources(paths.VERDICTS),
    params:
        **job_params(paths.VERDICTS),
    shell:
        RUN_JOB


rule claims:
    """Gather every verdict into one table."""
    input:
        inputs(paths.CLAIMS),
    output:
        report(paths.CLAIMS, caption="../report/claims.rst", category="Claims"),
        paths.READINGS,
    log:
        "results/{preset}/logs/claims.log",
    benchmark:
        "results/{preset}/usage/claims.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **job_resources(paths.CLAIMS),
    params:
        **job_params(paths.CLAIMS),
    shell:
        RUN_JOB


rule report_page:
    """Write the report: the verdicts, and every figure with its caption and tables."""
    input:
        inputs(paths.REPORT),
    output:
        paths.REPORT,
    log:
        "results/{preset}/logs/report.log",
    benchmark:
        "results/{preset}/usage/report.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **job_resources(paths.REPORT),
    params:
        **job_params(paths.REPORT),
    shell:
        RUN_JOB
