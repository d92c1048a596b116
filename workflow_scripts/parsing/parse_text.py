import job

from udshape.study.config import Config
from udshape.study.parser_corpora import make_text

inputs, outputs, _ = job.start(snakemake)
config = Config.checked(snakemake.config)
make_text(
    config.entries[snakemake.wildcards.corpus], inputs.files, inputs.model[0], outputs[0], config
)
