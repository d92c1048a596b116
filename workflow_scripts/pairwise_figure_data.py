import job

from udshape.formats.tables import read_csv, write_csv
from udshape.study.clusters import among

inputs, outputs, params = job.start(snakemake)
write_csv(outputs[0], among(read_csv(inputs.pairwise), params.corpora))
