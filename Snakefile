# settings -> data -> train -> measure -> panels, figures and claims -> report
#
#   snakemake --cores 2                                         everything, at `preset`
#   snakemake results/quick/panels/range/fig2b.png --cores 2    one panel
#   snakemake panels --cores 1 --quiet                          list the panels


configfile: os.path.join(workflow.basedir, "config.yaml")


report: "workflow/report/workflow.rst"


# By priority: data, the tables and verdicts of whatever has been trained, more training, drawing.
include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


onstart:
    # Snakemake's limit on submissions gains one more endless timer with each job that ends. Late in
    # a run they take half a core, and local jobs are limited by the cores anyway.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


rule all:
    default_target: True
    input:
        default_targets,
