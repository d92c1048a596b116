import job

from udshape.analysis.atlas.counts import Atlas
from udshape.figures.atlas_plots import atlas_map, family_tree
from udshape.figures.saving import saved_figure
from udshape.formats.tables import read_csv

inputs, outputs, _ = job.start(snakemake)
treebanks = Atlas.read([inputs.atlas]).treebanks
with saved_figure(outputs.map, dpi=150) as figure:
    atlas_map(figure, treebanks)
with saved_figure(outputs.dendrogram, dpi=150) as figure:
    family_tree(figure, treebanks, read_csv(inputs.distances))
