import job

from udshape.analysis.comparing.options import Options
from udshape.report.study import write_study_report
from udshape.study.runs import Run

inputs, outputs, params = job.start(snakemake)
options = Options(**params.options, model=inputs.model, threads=snakemake.threads)
write_study_report(Run(**params.run), inputs.trees, options, params.styles, outputs[0])
