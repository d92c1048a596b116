"""A request's matches in their sentences."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from udshape.errors import UdshapeError, require_counts
from udshape.queries.clauses import SENTENCE, Request
from udshape.queries.graph import Graph
from udshape.queries.matching import Matcher, key_values
from udshape.seeds import generator
from udshape.trees.forest import Forest

MOST_LISTED = 1_000_000
COLUMNS = ["sentence_id", "document", "path", "line", "left", "match", "right", "words", "marked"]


@dataclass(frozen=True)
class Concordance:
    """For each match listed: its tree, and the word of each node, from 1, with 0 for the anchor."""

    forest: Forest
    trees: np.ndarray
    words: dict[str, np.ndarray]
    more: dict[str, list]  # the answers to `whether` and `key`
    n_matches: int  # listed or not

    @classmethod
    def of(
        cls, request: Request, graph: Graph, sample: int | None = None, seed: int = 0
    ) -> "Concordance":
        if sample is not None:
            require_counts(sample=sample)
        names, matcher = (SENTENCE, *request.pattern.nodes), Matcher(request, graph)
        kept, draws, n_matches = np.zeros((len(names), 0), np.int64), np.zeros(0), 0
        rng = generator(seed, "matches")
        for rows in matcher.batches():
            kept = np.hstack([kept, [rows[name] for name in names]])
            n_matches += len(rows[SENTENCE])
            if sample is not None:
                draws = np.r_[draws, rng.random(len(rows[SENTENCE]))]
                lowest = np.argsort(draws)[:sample]
                kept, draws = kept[:, lowest], draws[lowest]
            if kept.shape[1] > MOST_LISTED:
                raise UdshapeError(
                    f"Over the limit of {MOST_LISTED:,} matches to list. Count them, or draw "
                    f"a sample."
                )
        rows = dict(zip(names, kept[:, np.lexsort(kept[::-1])], strict=True))
        more: dict[str, list] = (
            {"whether": matcher.whether(rows).tolist()} if request.whether else {}
        )
        if request.keys:
            more["key"] = key_values(request.keys, graph, rows).to_list() if kept.size else []
        words = {name: rows[name] - rows[SENTENCE] for name in names[1:]}
        return cls(graph.forest, graph.trees[rows[SENTENCE]], words, more, n_matches)

    def table(self) -> pd.DataFrame:
        """`match` runs from the first matched word to the last; `marked` brackets each."""
        forest, lines = self.forest, []
        numbers = np.array(list(self.words.values())).reshape(-1, len(self.trees) or 1).T.tolist()
        for tree, matched in zip(self.trees.tolist(), numbers, strict=False):
            words = (
                forest.words[tree].split("\t")
                if forest.words[tree]
                else ["_"] * forest.lengths[tree]
            )
            places = sorted({number - 1 for number in matched if number})
            first, end = (places[0], places[-1] + 1) if places else (0, len(words))
            lines.append(
                [
                    *(" ".join(part) for part in (words[:first], words[first:end], words[end:])),
                    " ".join(str(place + 1) for place in places),
                    " ".join(
                        f"[{words[n]}]" if n in places else words[n] for n in range(first, end)
                    ),
                    *(words[number - 1] if number else "" for number in matched),
                ]
            )
        table = pd.DataFrame(
            lines, columns=[*COLUMNS[4:], *(f"{name}.form" for name in self.words)]
        )
        for place, column in enumerate(("ids", "documents", "paths", "lines")):
            table.insert(place, COLUMNS[place], forest.sentence_columns[column][self.trees])
        return table.assign(**self.more)

    def sentences(self) -> Forest:
        return self.forest[np.unique(self.trees)]


def summary(name: str, found: Concordance) -> str:
    n, listed = found.n_matches, len(found.trees)
    drawn = f", of which {listed:,} were drawn at random" * (listed < n)
    return f"{name} has {n:,} {'match' if n == 1 else 'matches'}{drawn}."
