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


rule all:
    default_target: True
    input:
        default_targets,
