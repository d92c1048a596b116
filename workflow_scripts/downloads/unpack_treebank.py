import job

from udshape.sources.downloads import unpack_treebank

inputs, outputs, _ = job.start(snakemake)
treebank, release = snakemake.wildcards.treebank, snakemake.wildcards.release
unpack_treebank(inputs.archive, treebank, outputs[0], release=release == "release")
