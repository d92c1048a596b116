"""One or more parses against gold."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from udshape.corpora.contrasts import own_units
from udshape.corpora.corpus import Corpus
from udshape.corpora.design import Design
from udshape.corpora.options import METADATA, READING, Options, one_or_more
from udshape.corpora.reading import Corpora, Inputs, is_path, named
from udshape.errors import UdshapeError, unknown
from udshape.formats.arguments import Trees
from udshape.render.result import FIGURE_ENDINGS, TABLE_ENDINGS, Result
from udshape.render.text import Block, Paragraph
from udshape.stats.intervals import q_values
from udshape.stats.scores import contrast, score
from udshape.tasks.methods import PROGRAM
from udshape.tasks.scoring import differences as by_word
from udshape.tasks.scoring.alignment import align
from udshape.tasks.scoring.counts import Scorer
from udshape.tasks.scoring.text import (
    CORRECTION_SAID,
    SCORES_SAID,
    TEST_SAID,
    changes_said,
    contrast_cells,
    contrasts_text,
    differences_text,
    groups_text,
    relations_text,
    scores_text,
    verdict,
)
from udshape.tasks.task import made_from, task
from udshape.trees.forest import Forest
from udshape.trees.groups import grouped, places_by_value
from udshape.wording import counted, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Evaluation", "contrast_cells", "evaluate"]


class _Asked(NamedTuple):
    by: str | None
    differences: bool
    columns: list[str]
    drop_punctuation: bool
    any_scheme: bool


class Evaluation(Result):
    """Scores in percent, in tables that are each worked out when they are first asked for.

    Attributes:
        scores: Each system's precision, recall and F1 by each metric, with a 95% interval.
        contrasts: The difference in F1 between each two systems, with a paired test. Its
            `q_value` is corrected for the number of pairs.
        groups: The scores for each group of `by`.
        relations: The scores for each relation.
        confusions: How often each relation was taken for another.
        differences: Every word whose annotation differs, with its line and both values.
        changes: Those differences by kind, the commonest first.
        sentences: How many sentences were added, removed, moved, or changed in any way. Those
            whose words changed are counted in `text_changed` too.
    """

    TABLES = (
        *("scores", "contrasts", "groups", "relations", "confusions"),
        *("differences", "changes", "sentences"),
    )
    ENDINGS = (*TABLE_ENDINGS, *FIGURE_ENDINGS)

    def __init__(self, gold: Corpus, systems: Mapping[str, Forest], options: _Asked) -> None:
        self._corpus, self.gold, self._by, self._options = gold, gold.whole, options.by, options
        self._group_of = grouped(self.gold.keys, options.by) if options.by else None
        self._groups = {} if self._group_of is None else places_by_value(self._group_of)
        how = {"drop_punctuation": options.drop_punctuation, "any_scheme": options.any_scheme}
        self.counts = {name: Scorer(align(self.gold, f), **how) for name, f in systems.items()}
        self.notes = [
            f"{name}: {note}"
            for name, each in self.counts.items()
            for note in each.notes() + each.gaps()
        ]

    @cached_property
    def rows(self) -> pd.DataFrame:
        if self._options.differences:
            return self.differences
        return self.groups if self._by else self.scores

    @property
    def has_one_text(self) -> bool:
        return all(each.alignment.has_one_text for each in self.counts.values())

    def require_one_text(self) -> None:
        for name, counts in self.counts.items():
            if not counts.alignment.has_one_text:
                lost = [*counts.gold.rejected, *counts.parsed.rejected]
                cause = f"\nThat may be since a sentence is no tree: {lost[0]}." if lost else ""
                raise UdshapeError(
                    f"The text of {name} is not that of gold, so it gets no score. They first "
                    f"differ here:{counts.alignment.first_difference()}{cause}\n"
                    "--differences (differences=True in Python) lists what changed all the same."
                )

    @cached_property
    def _units(self) -> tuple[str, np.ndarray]:
        return own_units(self._corpus)

    @cached_property
    def _counted(self) -> dict[str, dict[str, np.ndarray]]:
        self.require_one_text()
        return {name: {m: each.of(m) for m in each.metrics} for name, each in self.counts.items()}

    def _scores(self, trees: np.ndarray | slice) -> pd.DataFrame:
        return pd.DataFrame(
            {"system": name, "metric": metric}
            | score(counts[:, trees], self._units[1][trees])._asdict()
            for name, by_metric in self._counted.items()
            for metric, counts in by_metric.items()
        )

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self._scores(slice(None))

    @cached_property
    def groups(self) -> pd.DataFrame:
        if not self._by:
            raise UdshapeError("Scores by group need --by (by= in Python)")
        parts = {name: self._scores(trees) for name, trees in self._groups.items() if name}
        return pd.concat(parts, names=["group"]).reset_index("group").reset_index(drop=True)

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        def is_fair(metric: str, *systems: str) -> bool:
            scorers = [self.counts[name] for name in systems]
            return all(metric in s.metrics and not s.crosses_schemes(metric) for s in scorers)

        rows = [
            {"a": a, "b": b, "metric": metric}
            | contrast(counts, self._counted[b][metric], self._units[1])
            for a, b in combinations(self._counted, 2)
            for metric, counts in self._counted[a].items()
            if is_fair(metric, a, b)
        ]
        columns = ["a", "b", "metric", "difference", "low", "high", "p_value"]
        table = pd.DataFrame(rows, columns=columns)
        by_metric = table.groupby("metric").p_value
        return table.assign(q_value=by_metric.transform(lambda p: q_values(p.to_numpy())))

    def _of_each(self, table: Callable[[Scorer], pd.DataFrame]) -> pd.DataFrame:
        parts = {name: table(each) for name, each in self.counts.items()}
        return pd.concat(parts, names=["system"]).reset_index("system").reset_index(drop=True)

    def _of_relations(self, table: Callable[[Scorer], pd.DataFrame]) -> pd.DataFrame:
        found = self._of_each(table)
        scored = [name for name, each in self.counts.items() if "LAS" in each.metrics]
        return found[found.system.isin(scored)].reset_index(drop=True)

    @cached_property
    def relations(self) -> pd.DataFrame:
        self.require_one_text()
        return self._of_relations(by_word.by_relation)

    @cached_property
    def confusions(self) -> pd.DataFrame:
        return self._of_relations(by_word.confusions)

    @cached_property
    def _differences(self) -> pd.DataFrame:
        found = self._of_each(by_word.differences)
        if self._options.columns:
            found = found[found.column.isin(self._options.columns)].reset_index(drop=True)
        if self._group_of is not None:
            found.insert(1, "group", self._group_of[found.tree])
        return found

    @cached_property
    def differences(self) -> pd.DataFrame:
        return self._differences.drop(columns=by_word.PLACES)

    def cases(self) -> pd.DataFrame:
        """Each of the `differences` under its kind of `changes`, with its place on both sides."""
        return by_word.by_kind(self._differences)

    @cached_property
    def changes(self) -> pd.DataFrame:
        return by_word.changes(self.differences)

    @cached_property
    def sentences(self) -> pd.DataFrame:
        """With groups, each has a row too, after its system's row for all the sentences."""
        rows = []
        for name, counts in self.counts.items():
            found, is_changed = counts.alignment.sentences, np.zeros(len(self.gold), bool)
            is_changed[self._differences.tree[self._differences.system == name]] = True
            whole = {"changed": is_changed.sum(), "text_changed": found["changed"]}
            rows.append({"system": name, **found, **whole, "in_gold": len(is_changed)})
            rows += [
                {"system": name, "group": group}
                | {"changed": is_changed[trees].sum(), "in_gold": len(trees)}
                for group, trees in self._groups.items()
                if group
            ]
        table = pd.DataFrame(rows)
        if "group" in table:
            groups = table.pop("group").fillna("")
            table = table.convert_dtypes()
            table.insert(1, "group", groups)
        return table

    def summary(self) -> pd.DataFrame:
        return self.scores if self.has_one_text else self.changes

    def as_text(self) -> Iterator[Block]:
        if self._options.differences:
            yield from differences_text(self.sentences, self.changes, self.differences)
            yield from map(Paragraph, self.notes)
            return
        yield from scores_text(self.scores, self._options.drop_punctuation)
        yield from map(Paragraph, [self.conclusion, *self.notes])
        yield from contrasts_text(self.contrasts)
        if self._by:
            yield from groups_text(self.groups, self.main_metric, self._by)
        yield from relations_text(self.relations, self.confusions)

    def draw(self, figure: "Figure") -> None:
        from udshape.render.figures import scores

        if self.has_one_text:
            scores.scores(figure, self.scores)
        else:
            scores.changes(figure, self.changes)

    def _main_metric(self, *systems: str) -> str:
        """LAS, or else UAS, if all these systems have it."""
        shared = (m for m in ("LAS", "UAS") if all(m in self.counts[s].metrics for s in systems))
        return next(shared, "")

    @property
    def main_metric(self) -> str:
        return next((m for m in ("LAS", "UAS") if m in set(self.scores.metric)), "Words")

    @cached_property
    def conclusion(self) -> str:  # type: ignore[override]
        if not self.has_one_text:
            changed = changes_said(self.sentences, self.changes)
            return f"{changed} The texts differ, so there are no scores."
        said = [
            f"{row.system} has {row.metric} {row.f1:.2f} ({row.low:.2f} to {row.high:.2f})."
            for row in self.scores.itertuples()
            if row.metric == self._main_metric(row.system)
        ]
        said += [
            f"{name} follows another scheme than gold, so it is not ranked."
            for name, each in self.counts.items()
            if each.crosses_schemes("UAS")
        ]
        said += [
            verdict(row, is_corrected=len(self.counts) > 2)
            for row in self.contrasts.to_dict("records")
            if row["metric"] == self._main_metric(row["a"], row["b"])
        ]
        return " ".join([*said, f"Intervals are 95%, from {self._units_said}."])

    @property
    def _units_said(self) -> str:
        kind, units = self._units
        return counted(len(set(units.tolist())), kind)

    @cached_property
    def methods(self) -> str:  # type: ignore[override]
        systems, size = listed(list(self.counts), 20), counted(len(self.gold), "sentence")
        punctuation = "was left out" if self._options.drop_punctuation else "was counted"
        said = [f"With {PROGRAM} we set {systems} against {self._corpus.name} ({size})."]
        if self._options.differences or not self.has_one_text:
            columns = listed(self._options.columns, 9) or "the columns that both files fill"
            said.append(f"We aligned their words, and counted each that differs in {columns}.")
        else:
            said.append(SCORES_SAID.format(units=self._units_said, unit=self._units[0]))
            if len(self.contrasts):
                said.append(TEST_SAID)
            if self.contrasts.metric.duplicated().any():
                said.append(CORRECTION_SAID)
        said.append(f"Punctuation {punctuation}.")
        if self._by:
            said.append(f"Groups were formed by {self._by}.")
        return " ".join(said + self.notes)


@task((*METADATA, *READING), columns="--column")
def evaluate(
    gold: Trees,
    parsed: Corpora,
    *more: Trees,
    by: str | None = None,
    documents: str | None = None,
    differences: bool = False,
    columns: Collection[str] = (),
    drop_punctuation: bool = False,
    any_scheme: bool = False,
    **options: Any,
) -> Evaluation:
    """Score parsers as the CoNLL 2018 shared task does, with intervals and a paired test.

    Args:
        gold: The right analysis, or the earlier version.
        parsed: A parse of the same text. In Python it may be a list of them, or a dict by name.
        more: Further parses.
        by (KEY[=PATTERN]): Also score each group of gold's sentences.
        documents (KEY[=PATTERN]): The comment that names each of gold's documents.
        differences: List every word whose annotation differs. The text may then differ too.
        columns (NAME): List only the differences in this column, such as HEAD, DEPREL or UPOS.
        drop_punctuation: Leave gold's punctuation out of the scores and the differences.
        any_scheme: Score labels and heads even if the parse follows another scheme than gold.

    Returns:
        The tables `scores`, `contrasts`, `groups`, `relations`, `confusions`, `differences`,
        `changes` and `sentences`.
    """
    chosen = [name.strip().upper() for each in one_or_more(columns) for name in each.split(",")]
    for name in chosen:
        if name not in by_word.KINDS:
            raise UdshapeError(unknown("column", name, by_word.KINDS))
    is_list = isinstance(parsed, list | tuple) and all(
        isinstance(each, Forest) or is_path(each) for each in parsed
    )
    parses: Any = parsed if is_list else [parsed]
    if all(map(is_path, [gold, *parses, *more])):
        given = named([gold, *parses, *more])
    else:
        by_name = parsed if isinstance(parsed, Mapping) else named([*parses, *more], "parsed")
        given = {"gold " if "gold" in by_name else "gold": gold, **by_name}
    inputs = Inputs(given, checked := Options.given(options), columns=None)
    (name, _), *systems = inputs.forests.items()
    if not (systems and all(len(forest) for _, forest in systems)):
        raise UdshapeError("Too few trees: a parse has none")
    joined = inputs.metadata.joined({name: inputs.catalogues[name]}, documents)
    design = Design(Inputs(joined, Options()), checked)
    asked = _Asked(by, differences or bool(chosen), chosen, drop_punctuation, any_scheme)
    found = Evaluation(design.corpora[name], dict(systems), asked)
    if not asked.differences and any(
        each.alignment.sentences["changed"] for each in found.counts.values()
    ):
        found.require_one_text()
    return made_from(made_from(found, design), inputs)
