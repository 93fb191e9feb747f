# One machine: snakemake --profile workflow/profiles/local
cores: all
scheduler: greedy
keep-going: true
rerun-incomplete: true
quiet: rules
resources:
  gpu: 1  # one job at a time on the card
