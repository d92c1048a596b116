import job

from udshape.study.own_corpora import store_trees
from udshape.study.question_plan import QuestionPlan

inputs, outputs, _ = job.start(snakemake)
entry = QuestionPlan(snakemake.config).entry(snakemake.wildcards.corpus)
store_trees(entry, inputs.files, outputs[0], is_shard="shard" in snakemake.wildcards.keys())  # noqa: SIM118 (it is no dict)
