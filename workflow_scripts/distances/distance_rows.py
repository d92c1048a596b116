import job

from udshape.analysis.metrics import study_pools
from udshape.analysis.protocols import Protocol
from udshape.formats.tables import write_csv
from udshape.study.distances import distance_rows

inputs, outputs, params = job.start(snakemake)
protocols = {metric: Protocol(**protocol) for metric, protocol in params.protocols.items()}
pools = study_pools(protocols, inputs.trees, inputs.embeddings)
write_csv(outputs[0], distance_rows(pools, protocols, params.lengths, snakemake.threads))
