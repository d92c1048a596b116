import job

from udshape.study.config import Config
from udshape.study.spending import estimate

inputs, _, params = job.start(snakemake)
sources = dict(zip(params.corpora, inputs.sources, strict=True))
print(estimate(Config.checked(snakemake.config), sources).to_string(index=False))
