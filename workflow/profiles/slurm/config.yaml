# A Slurm cluster: snakemake --profile workflow/profiles/slurm
# Training and measuring are submitted. Downloads, panels, claims and the report take seconds
# each, less than a submission costs, so the rules keep them on the login node.
executor: slurm
jobs: 200
local-cores: 2
latency-wait: 30
retries: 2  # each retry asks for twice the memory and time
keep-going: true
rerun-incomplete: true
scheduler: greedy

# Your account and partition go here.
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
