import job

from udshape.study.config import Config
from udshape.study.parser_corpora import reparse_by_api

inputs, outputs, _ = job.start(snakemake)
config = Config.checked(snakemake.config)
reparse_by_api(config.entries[snakemake.wildcards.corpus], inputs.gold[0], outputs[0], config)
