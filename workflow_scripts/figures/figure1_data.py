import job

from udshape.figures.sentence import example
from udshape.formats.tables import write_csv

_, outputs, _ = job.start(snakemake)
write_csv(outputs[0], example())
