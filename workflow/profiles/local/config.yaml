# One machine: snakemake --profile workflow/profiles/local
cores: all
scheduler: greedy
keep-going: true
rerun-incomplete: true
quiet: rules
