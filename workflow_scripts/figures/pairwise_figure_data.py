import job

from udshape.analysis.clusters import among
from udshape.formats.tables import read_csv, write_csv

inputs, outputs, params = job.start(snakemake)
write_csv(outputs[0], among(read_csv(inputs.pairwise), params.corpora))
