import job

from udshape.analysis.inference.protocols import Protocol
from udshape.formats.tables import write_csv
from udshape.paper.table5 import metric_rows

inputs, outputs, params = job.start(snakemake)
protocol = Protocol(**params.protocol)
write_csv(outputs[0], metric_rows(inputs.trees, inputs.embeddings, protocol, params.words))
