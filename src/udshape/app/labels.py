"""The tags, relations and features that the corpora use, as a request would name them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from udshape.queries.graph import entries
from udshape.queries.values import quoted
from udshape.render.result import Row
from udshape.trees.forest import Forest
from udshape.trees.labels import BLANKS, Labels, main_relation
from udshape.trees.universal import RELATIONS, TAGS

_COLUMNS = ("upos", "xpos", "deprel", "lemma", "multiword_form")
_MOST_LISTED = 100
_MOST_IN_MISC = 30  # values; with more it is a gloss or the like
_MOST_FEATURES = 60


@dataclass(frozen=True)
class Inventory:
    """Each label with the number of its words."""

    columns: Mapping[str, Counter[str]]
    features: Mapping[str, Counter[str]]
    verbs: Counter[str]  # their lemmas

    @classmethod
    def of(cls, forests: Collection[Forest]) -> "Inventory":
        def uses(column: str) -> Counter[str]:
            return _uses([forest.column(column) for forest in forests])

        columns = {name: uses(name) for name in _COLUMNS}
        columns["form"] = _uses([forest.forms for forest in forests])
        in_misc = _features(uses("misc"))
        features = {
            name: values
            for name, values in in_misc.items()
            if len(values) <= _MOST_IN_MISC and not name.startswith("Space")
        }
        verbs = [f.column("lemma")[f.column("upos").where("VERB".__eq__)] for f in forests]
        return cls(columns, features | _features(uses("feats")), _uses(verbs))

    def has(self, label: str) -> bool:
        """A tag of UPOS, a relation, a feature, or the column `lemma`."""
        relations = map(main_relation, self.columns["deprel"])
        known = {*self.columns["upos"], *self.columns["deprel"], *relations, *self.features}
        return label in known or bool(self.columns.get(label))

    def listed(self) -> list[Row]:
        """Each label has the `clause` that finds it."""
        tags = [
            _entry(tag, n, f"[upos={quoted(tag)}]", TAGS.get(tag, ""))
            for tag, n in self._commonest(self.columns["upos"])
        ]
        relations = [
            _entry(name, n, f"-[{quoted(name)}]->", RELATIONS.get(name, ""))
            for name, n in self._commonest(self.columns["deprel"])
        ]
        lists = [("Tags (upos)", tags), ("Relations", relations)]
        by_use = sorted(self.features, key=lambda name: -self.features[name].total())
        for name in [*sorted(by_use[:_MOST_FEATURES]), "xpos"]:
            values = self._commonest(self.features.get(name) or self.columns["xpos"])
            test = f"{quoted(name)}="
            lists.append((name, [_entry(v, n, f"[{test}{quoted(v)}]") for v, n in values]))
        return [{"title": title, "labels": labels} for title, labels in lists if labels]

    @staticmethod
    def _commonest(uses: Counter[str]) -> list[tuple[str, int]]:
        return sorted(uses.most_common(_MOST_LISTED))


def _entry(label: str, words: int, clause: str, meaning: str = "") -> Row:
    return {"label": label, "words": words, "clause": clause, "meaning": meaning}


def _uses(columns: list[Labels]) -> Counter[str]:
    found = Counter[str]()
    for labels in columns:
        found.update(dict(zip(labels.names, labels.uses.tolist(), strict=True)))
    return Counter({label: n for label, n in found.items() if n and label not in BLANKS})


def _features(cells: Counter[str]) -> dict[str, Counter[str]]:
    found = defaultdict[str, Counter[str]](Counter)
    for cell, n in cells.items():
        for name, value in entries(cell).items():
            found[name][value] += n
    return dict(found)
