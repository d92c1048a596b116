"""For each pair, its figures and what lies behind them: constructions, shapes and sentences."""

from dataclasses import asdict
from typing import Any

import numpy as np

from udshape.parallel import in_parallel
from udshape.report import prose
from udshape.report.sentences import Sentences
from udshape.tasks.explain import Explanation
from udshape.tasks.matrix import Matrix
from udshape.trees.construction_counts import CHAIN

Record = dict[str, Any]

# The pairs share the page's rows of constructions, within these bounds for each.
_ROWS, _FEWEST_ROWS, _MOST_ROWS = 8000, 30, 400
_MOST_EXPLAINED = 500  # pairs; among more, only those with the first corpus get constructions
_FIGURES = (
    *("distance", "floor", "excess", "excess_low", "excess_high", "p_value", "paired"),
    *("conclusion", "unit", "uas", "uas_low", "uas_high", "las", "las_low", "las_high"),
)
_OF_CONSTRUCTION = ("pattern", "description", "grew", "edges", "chain")


class Details:
    """`constructions` has what a construction is, once for all the pairs that have a row for it."""

    def __init__(self, matrix: Matrix, sentences: Sentences) -> None:
        self._matrix, self._sentences = matrix, sentences
        self._n_rows = int(np.clip(_ROWS // max(len(matrix.pairs), 1), _FEWEST_ROWS, _MOST_ROWS))
        self._numbers: dict[str, int] = {}
        self.constructions: dict[int, Record] = {}

    def records(self) -> list[Record]:
        pairs, threads = self._matrix.pairs, self._matrix.comparer.threads
        records = in_parallel(self._record, len(pairs), threads, "Explaining")
        # What is shared is numbered afterwards, so that threads do not affect the page.
        for record, row in zip(records, pairs, strict=True):
            for found in record["constructions"]:
                self._share(found)
            for found in (*record["outliers"], *record["farthest"]):
                found["sentence"] = self._sentences.cite(row.corpus, found)
                del found["text"]
        for record, pair in zip(records, pairs, strict=True):
            record["versions"] = self._sentences.versions(pair)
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
        matrix = self._matrix
        pair, q_value = matrix.pairs[number], float(matrix.rows.q_value[number])
        names, explanation = (pair.reference, pair.corpus), pair.explanation
        record: Record = {name: pair.fields[name] for name in _FIGURES}
        record |= {
            "a": matrix.names.index(pair.reference),
            "b": matrix.names.index(pair.corpus),
            "q_value": q_value,
            "notes": prose.pair_notes(matrix, pair),
            "methods": prose.pair_methods(matrix, pair),
            "statistics": [explanation.reference_statistics, explanation.statistics],
            "confusions": [asdict(confusion) for confusion in pair.confusions],
            "farthest": [asdict(misparse) for misparse in pair.farthest],
            "explained": len(matrix.pairs) <= _MOST_EXPLAINED or matrix.names[0] in names,
            **{"constructions": [], "n_listed": 0, "shapes": [], "outliers": []},
        }
        if record["explained"] and explanation.has_labels:
            record |= self._constructions(explanation)
        if record["explained"] and not record["n_listed"]:
            record["shapes"] = list(map(asdict, explanation.shapes[: self._n_rows]))
        if pair.differs and not pair.paired and matrix.is_checked(names):
            record["outliers"] = list(map(asdict, explanation.outliers))
        return record

    def _constructions(self, explanation: Explanation) -> Record:
        findings = explanation.findings()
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
            "has_tags": findings.sentences.known(findings.sentences.tag_column),
            "has_relations": findings.sentences.known("deprel"),
        }
