rule panel:
    """Draw one panel from its tables."""
    input:
        inputs(paths.PANEL_PNG),
    output:
        report(
            paths.PANEL_PNG,
            caption="../report/caption.rst",
            category="Panels",
            subcategory="{paper}",
            labels={"panel": "{panel}"},
        ),
        paths.PANEL_PDF,
    log:
        "results/{preset}/logs/panel/{paper}/{panel}.log",
    benchmark:
        "results/{preset}/usage/panel/{paper}/{panel}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **job_resources(paths.PANEL_PNG),
    params:
        **job_params(paths.PANEL_PNG),
    shell:
        RUN_JOB


rule figure:
    """Draw a figure's panels in one mosaic."""
    input:
        inputs(paths.FIGURE_PNG),
    output:
        report(
            paths.FIGURE_PNG,
            caption="../report/caption.rst",
            category="Figures",
            subcategory="{paper}",
            labels={"figure": "{figure}"},
        ),
        paths.FIGURE_PDF,
    log:
        "results/{preset}/logs/figure/{paper}/{figure}.log",
    benchmark:
        "results/{preset}/usage/figure/{paper}/{figure}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **job_resources(paths.FIGURE_PNG),
    params:
        **job_params(paths.FIGURE_PNG),
    shell:
        RUN_JOB


rule panels:
    """List every panel with its experiment and caption."""
    log:
        "results/panels.txt",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        listing=lambda wildcards: catalogue.listing(plan.config.chosen),
    shell:
        "printf '%s\\n' {params.listing:q} | tee {log:q}"
