import job

from udshape.formats.tables import read_csvs, write_csv

inputs, outputs, params = job.start(snakemake)
write_csv(outputs[0], read_csvs(inputs.rows, params.labels))
