import job

from udshape.figures.drawing import draw
from udshape.formats.tables import read_csv

inputs, outputs, params = job.start(snakemake)
name = snakemake.wildcards.figure
draw(name, read_csv(inputs.data), params.styles, outputs, synthetic=params.synthetic)
