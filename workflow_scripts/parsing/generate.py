import job

from udshape.study.config import Config
from udshape.study.parser_corpora import make_generated

inputs, outputs, _ = job.start(snakemake)
config = Config.checked(snakemake.config)
entry = config.entries[snakemake.wildcards.corpus]
make_generated(entry, inputs.prompts[0], inputs.model[0], outputs[0], config)
