# udshape's workflow. results/README.md explains what it writes.

from snakemake.utils import min_version

min_version("9.0")


# A config that lists corpora or questions is a whole study. Any other changes the paper's.
if "corpora" not in config and "questions" not in config:

    configfile: f"{workflow.basedir}/config.yaml"


include: "rules/common.smk"
include: "rules/downloads.smk"


if ASKS_QUESTIONS:

    include: "rules/questions.smk"

    rule all:
        default_target: True
        input:
            expand(rules.answer.output, question=plan.questions),
        localrule: True

else:

    include: "rules/models.smk"
    include: "rules/corpora.smk"
    include: "rules/parsing.smk"
    include: "rules/distances.smk"
    include: "rules/evaluation.smk"
    include: "rules/tables.smk"
    include: "rules/figures.smk"
    include: "rules/atlas.smk"

    rule all:
        default_target: True
        input:
            rules.table2.output,
            rules.distances.output,
            rules.pairwise.output,
            FIGURE.format(figure="figure5"),
        localrule: True

    rule paper:
        input:
            rules.all.input,
            rules.parsers.output,
            rules.generation.output,
            rules.reproduction.output,
            expand(FIGURE, figure=targets.figures),
        localrule: True

    rule atlas:
        input:
            rules.atlas_tables.output,
            rules.atlas_figures.output,
        localrule: True

    rule shipped_models:
        """With configs/shipped.yaml: the models that go into the package."""
        input:
            expand(MODEL, run=["common", "ted"]),
            f"{ROWS}/accuracy/common.csv",
        localrule: True
