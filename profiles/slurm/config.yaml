# Each rule declares its own threads, memory and run time; docs/cluster.md has the rest.
__use_yte__: true # a value after ? is Python
__definitions__:
  - from udshape.study.slurm import status_command

executor: slurm
jobs: 100
local-cores: 2
retries: 2 # memory doubles each time
keep-going: true
latency-wait: 60

# sacct where Slurm keeps accounts, and else squeue.
slurm-status-command: ?status_command()
slurm-init-seconds-before-status-checks: 5

# Jobs of a few seconds share one submission.
groups:
  ingest: ingest
  random_trees: random
  context_free_trees: context_free
  table2_row: table2
  distance_rows: distances
  metric_rows: metrics
  pairwise_row: pairwise
group-components:
  ingest: 8
  random: 8
  context_free: 8
  table2: 8
  distances: 8
  metrics: 8
  pairwise: 8
# The most cores of one submission. Training uses them all, and a group's jobs take turns on them.
cores: 4

# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
# set-resources:
#   train: {slurm_partition: my_gpu_partition}
#   embed: {slurm_partition: my_gpu_partition}
