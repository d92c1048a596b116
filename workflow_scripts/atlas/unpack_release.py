import job

from udshape.sources.downloads import unpack_release

inputs, outputs, _ = job.start(snakemake)
unpack_release(inputs.archive, outputs[0])
