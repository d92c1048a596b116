import job

from udshape.analysis.protocols import Protocol
from udshape.analysis.sampling import Pool
from udshape.formats.tables import write_csv
from udshape.study.pairwise import pairwise_row

inputs, outputs, params = job.start(snakemake)
pool, earlier = Pool.of_embeddings(inputs.embeddings), map(Pool.of_embeddings, inputs.earlier)
write_csv(outputs[0], pairwise_row(pool, earlier, Protocol(**params.protocol), snakemake.threads))
