"""For each pair, its figures and what lies behind them: constructions, shapes and sentences."""

from dataclasses import asdict
from typing import Any

import numpy as np

from udshape.analysis.explaining.findings import Findings
from udshape.analysis.explaining.local_shapes import local_shapes
from udshape.analysis.explaining.outliers import outliers
from udshape.analysis.samples.schemes import have_labels
from udshape.analysis.samples.sides import Sides
from udshape.analysis.samples.subsamples import with_matched_lengths
from udshape.parallel import in_parallel
from udshape.report import prose
from udshape.report.pairs import Pairs
from udshape.report.sentences import Sentences
from udshape.trees.construction_counts import CHAIN
from udshape.trees.statistics import statistics

Record = dict[str, Any]

# The pairs share the page's rows of constructions, within these bounds for each.
_ROWS, _FEWEST_ROWS, _MOST_ROWS = 8000, 30, 400
_FIGURES = (
    *("distance", "floor", "excess", "excess_low", "excess_high", "p_value", "paired"),
    *("conclusion", "uas", "uas_low", "uas_high", "las", "las_low", "las_high"),
)
_OF_CONSTRUCTION = ("pattern", "description", "grew", "edges", "chain")


class Details:
    """`constructions` has what a construction is, once for all the pairs that have a row for it."""

    def __init__(self, pairs: Pairs, sentences: Sentences) -> None:
        self._pairs, self._sentences = pairs, sentences
        self._options = pairs.corpora.options
        self._n_rows = int(np.clip(_ROWS // max(len(pairs.rows), 1), _FEWEST_ROWS, _MOST_ROWS))
        self._numbers: dict[str, int] = {}
        self.constructions: dict[int, Record] = {}

    def records(self) -> list[Record]:
        pairs = self._pairs
        records = in_parallel(self._record, len(pairs.rows), pairs.corpora.threads, "Explaining")
        # What is shared is numbered afterwards, so that threads do not affect the page.
        for record, row in zip(records, pairs.rows, strict=True):
            for found in record["constructions"]:
                self._share(found)
            for found in (*record["outliers"], *record["farthest"]):
                found["sentence"] = self._sentences.cite(row.corpus, found)
                del found["text"]
        for record, sides in zip(records, pairs.sides.values(), strict=True):
            record["versions"] = self._sentences.versions(sides)
        return records

    def most_telling(self, records: list[Record]) -> Record | None:
        """The first finding of the first pair, if it has one."""
        if records and records[0]["n_listed"]:
            row = records[0]["constructions"][0]
            return row | self.constructions[row["construction"]]
        return None

    def _share(self, row: Record) -> None:
        construction = {name: row.pop(name) for name in _OF_CONSTRUCTION}
        # A pattern does not show the order of a non-projective fragment, but a request does.
        number = self._numbers.setdefault(construction["grew"], len(self._numbers))
        self.constructions.setdefault(number, construction)
        row["construction"] = number
        for example in row.pop("examples"):
            self._sentences.cite(example["corpus"], example)
        del row["reference"], row["corpus"]

    def _record(self, number: int) -> Record:
        pairs, options = self._pairs, self._options
        row, q_value = pairs.rows[number], pairs.q_values[number]
        pair = row.reference, row.corpus
        sides = with_matched_lengths(pairs.sides[pair], options.seed)
        forests = sides.reference.forest(), sides.other.forest()
        record: Record = {name: getattr(row, name) for name in _FIGURES}
        record |= {
            "a": pairs.names.index(row.reference),
            "b": pairs.names.index(row.corpus),
            "q_value": q_value,
            "notes": prose.pair_notes(pairs, row, q_value),
            "methods": prose.pair_methods(pairs.corpora, row, sides),
            "statistics": [statistics(forest) for forest in forests],
            "confusions": [asdict(confusion) for confusion in row.confusions],
            "farthest": [asdict(misparse) for misparse in row.farthest],
            "explained": pairs.is_explained(pair),
            **{"constructions": [], "n_listed": 0, "shapes": [], "outliers": []},
        }
        if record["explained"] and have_labels(*forests):
            record |= self._constructions(sides)
        if record["explained"] and not record["n_listed"]:
            record["shapes"] = [asdict(shape) for shape in local_shapes(sides)[: self._n_rows]]
        if row.differs and not row.paired and pairs.is_checked(pair):
            unusual = outliers(sides, pairs.corpora.metric, options.seed)
            record["outliers"] = list(map(asdict, unusual))
        return record

    def _constructions(self, sides: Sides) -> Record:
        findings = Findings(sides)
        chosen = findings.order[: self._n_rows]
        rows = findings.rows(chosen)
        for row, key in zip(rows, findings.keys[chosen].tolist(), strict=True):
            kind, edges = findings.inventory.construction(key)
            row |= {name: float(f"{v:.6g}") for name, v in row.items() if isinstance(v, float)}
            row |= {"edges": [edge._asdict() for edge in edges], "chain": kind == CHAIN}
        return {
            "constructions": rows,
            "n_constructions": len(findings.keys),
            "n_listed": int(findings.listed.sum()),
            "has_tags": findings.forest.tag_labels.known,
            "has_relations": findings.forest.relation_labels.known,
        }
