import job

from udshape.formats.tables import read_csvs, write_csv

inputs, outputs, _ = job.start(snakemake)
write_csv(outputs[0], read_csvs(inputs.rows))
