from pathlib import Path

import job

from udshape.study.answers import answer
from udshape.study.question_plan import QuestionPlan

_, outputs, _ = job.start(snakemake)
plan = QuestionPlan(snakemake.config)
question = plan.question(snakemake.wildcards.question)
corpora = {name: plan.stored(name, question.name) for name in question.corpora}
answer(question, corpora, snakemake.threads, Path(outputs.table).parent)
