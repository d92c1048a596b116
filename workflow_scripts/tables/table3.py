import job

from udshape.formats.reading import read_trees
from udshape.formats.tables import write_csv
from udshape.models.model import load_model
from udshape.paper.table3 import table3

inputs, outputs, params = job.start(snakemake)
model = load_model(inputs.model, device="cpu")
write_csv(outputs[0], table3(model, read_trees(inputs.trees), **params.timing))
