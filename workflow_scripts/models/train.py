import job

from udshape.study.config import Config
from udshape.study.learning import train_run
from udshape.study.runs import Run

inputs, outputs, params = job.start(snakemake)
device = Config.checked(snakemake.config).device
train_run(Run(**params.run), inputs.trees, outputs.model, outputs.log, device)
