# Snakemake applies this profile to every run.
# Outputs appear whole or not at all, so a job that was killed is simply run again.
rerun-incomplete: true
# Most jobs are too short to be worth solving for the best order.
scheduler: greedy
