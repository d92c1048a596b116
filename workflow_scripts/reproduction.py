import job

from udshape.formats.tables import write_csv
from udshape.study.evidence import Results
from udshape.study.reproduction import reproduction

inputs, outputs, _ = job.start(snakemake)
write_csv(outputs[0], reproduction(Results.load(inputs)))
