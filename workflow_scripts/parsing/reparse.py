import job

from udshape.study.config import Config
from udshape.study.parser_corpora import make_reparsed

inputs, outputs, _ = job.start(snakemake)
config = Config.checked(snakemake.config)
make_reparsed(
    config.entries[snakemake.wildcards.corpus], inputs.gold[0], inputs.model, outputs[0], config
)
