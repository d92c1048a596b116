import job

from udshape.formats.tables import write_csv
from udshape.paper.evaluation import Trained
from udshape.paper.map_points import map_points
from udshape.study.runs import Run

inputs, outputs, params = job.start(snakemake)
trained = Trained.load(inputs.model, Run(**params.run))
write_csv(outputs[0], map_points(trained, inputs.trees, params.groups, params.n_trees))
