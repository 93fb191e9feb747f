# settings -> data -> train -> measure -> panels, figures and claims -> report
#
#   snakemake --cores 2                                         everything, at `preset`
#   snakemake results/quick/panels/range/fig2b.png --cores 2    one panel
#   snakemake panels --cores 1 --quiet                          list the panels


configfile: os.path.join(workflow.basedir, "config.yaml")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/sweeps.smk"


# Data may be downloaded, which compute nodes often can't do. The rest cost less than a submission.
localrules:
    data,
    panel,
    figure,
    panels,
    verdicts,
    claims,
    report_page,
    sweep_table,
    sweep_figure,


rule all:
    default_target: True
    input:
        f"results/{CONFIG.preset}/report.html",
        inputs_of(jobs.report, "figures", preset=CONFIG.preset),
        rules.sweeps.input,


onstart:
    lift_rate_limit()
    if not WITH_CONDA:  # whose jobs have other libraries than these
        check_gpu()
        preload.start()
    TERMINAL.start()


onsuccess:
    TERMINAL.conclude()


onerror:
    TERMINAL.conclude()
