import job

from udshape.analysis.inspection import length_counts
from udshape.formats.tables import write_csv

inputs, outputs, _ = job.start(snakemake)
write_csv(outputs[0], length_counts(inputs.trees))
