import job

from udshape.formats.tables import read_csvs, write_csv
from udshape.paper.table2 import table2

inputs, outputs, params = job.start(snakemake)
write_csv(outputs[0], table2(params.rows, read_csvs(inputs.rows)))
