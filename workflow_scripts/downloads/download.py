import job

from udshape.sources.downloads import download
from udshape.sources.source_settings import Download

_, outputs, params = job.start(snakemake)
download(Download(**params.source), outputs[0])
