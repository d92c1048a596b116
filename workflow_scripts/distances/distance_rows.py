import job

from udshape.analysis.protocols import Protocol
from udshape.formats.tables import write_csv
from udshape.study.distances import distance_rows
from udshape.study.pools import held_out_pool, pools_by_metric, tree_pool

inputs, outputs, params = job.start(snakemake)
protocols = {metric: Protocol(**protocol) for metric, protocol in params.protocols.items()}
trees = list(map(tree_pool, inputs.trees))
pools = pools_by_metric(protocols, trees, list(map(held_out_pool, trees, inputs.embeddings)))
write_csv(outputs[0], distance_rows(pools, protocols, params.lengths, snakemake.threads))
