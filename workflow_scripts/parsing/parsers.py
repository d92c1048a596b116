import job

from udshape.formats.tables import write_csv
from udshape.study.parser_tables import parsers_table

inputs, outputs, params = job.start(snakemake)
write_csv(outputs[0], parsers_table(params.rows, inputs.gold, inputs.parsed))
