import job

from udshape.study.config import Config
from udshape.study.parser_corpora import make_from_answers

inputs, outputs, _ = job.start(snakemake)
config = Config.checked(snakemake.config)
entry = config.entries[snakemake.wildcards.corpus]
make_from_answers(entry, inputs.prompts[0], inputs.model[0], outputs[0], config)
