# settings -> data -> train -> measure -> panels, figures and claims -> report
#
#   snakemake --cores 2                                         everything, at `preset`
#   snakemake results/quick/panels/range/fig2b.png --cores 2    one panel
#   snakemake panels --cores 1 --quiet                          list the panels


configfile: os.path.join(workflow.basedir, "config.yaml")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/specs.smk"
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


rule all:
    default_target: True
    input:
        everything,


onstart:
    internals.lift_rate_limit(workflow)
    PROGRESS.start(workflow.dag, lambda job: costs.of_job(job, PRESETS))


onsuccess:
    PROGRESS.stop()
    ending.conclude(workflow, succeeded=True)


onerror:
    PROGRESS.stop()
    ending.conclude(workflow, succeeded=False)
