import job

from udshape.study.counting import count_shard
from udshape.study.question_plan import QuestionPlan

inputs, outputs, _ = job.start(snakemake)
plan = QuestionPlan(snakemake.config)
count_shard(plan.counted(snakemake.wildcards.question), inputs.trees, outputs[0])
