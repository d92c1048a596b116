"""Where two analyses of one text differ: word by word, and summed up."""

from collections import Counter

import numpy as np
import pandas as pd

from udshape.tasks.scoring.counts import Scorer
from udshape.trees.forest import Forest
from udshape.trees.labels import Labels

COLUMNS = [
    "sentence_id",
    "path",
    "line",
    "word",
    "column",
    "gold",
    "parsed",
    "gold_path",
    "gold_line",
]
# The number of gold's sentence; and on each side its first line and the word's number there.
PLACES = ["tree", "gold_start", "gold_number", "parsed_id", "parsed_start", "parsed_number"]
_COMPARED = ("lemma", "upos", "xpos", "feats", "deprel", "deps", "misc")
KINDS = ("FORM", "HEAD", *map(str.upper, _COMPARED))


def _values(labels: Labels, words: np.ndarray) -> np.ndarray:
    return np.array([name or "_" for name in labels.names], object)[labels.codes[words]]


def differences(counts: Scorer) -> pd.DataFrame:
    """A row for each cell that differs, in the columns that both have. `path` is the parse's.

    A word that only one side has is a row of FORM. Whole sentences that only one has are not.
    The last columns are the `PLACES`.
    """
    gold, parsed, partner = counts.gold, counts.parsed, counts.partner
    aligned = np.flatnonzero(counts.is_aligned)
    forms = Labels.aligned([counts.alignment.gold.forms, counts.alignment.parsed.forms])
    compared = {"form": forms} | {
        name: counts.as_written(name)
        for name in _COMPARED
        if gold.column(name).known and parsed.column(name).known
    }
    parts = []
    for name, (ours, theirs) in compared.items():
        words = aligned[ours.codes[aligned] != theirs.codes[partner[aligned]]]
        written = [
            forest.forms if name == "form" else forest.column(name) for forest in (gold, parsed)
        ]
        values = _values(written[0], words), _values(written[1], partner[words])
        parts.append(_rows(counts, words, partner[words], name, *values))
    words = np.flatnonzero(counts.is_aligned & ~counts.is_right("head"))
    heads = gold.heads[words].astype(str), parsed.heads[partner[words]].astype(str)
    parts.append(_rows(counts, words, partner[words], "head", *heads))
    words, beside = _unaligned(gold, partner)
    parts.append(_rows(counts, words, beside, "form", _values(gold.forms, words), ""))
    parts = [part[counts.counted[0][part.index]] for part in parts]
    words, beside = _unaligned(parsed, counts.in_gold)
    words, beside = words[counts.counted[1][words]], beside[counts.counted[1][words]]
    added = _values(parsed.forms, words)
    parts.append(_rows(counts, beside, words, "form", "", added).assign(word=added))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def _unaligned(forest: Forest, partner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The words without a partner, and the other side's place that is nearest to each."""
    is_aligned = partner >= 0
    in_common = np.repeat(np.logical_or.reduceat(is_aligned, forest.offsets[:-1]), forest.lengths)
    words, aligned = np.flatnonzero(in_common & ~is_aligned), np.flatnonzero(is_aligned)
    after = np.searchsorted(aligned, words).clip(max=len(aligned) - 1)
    tree = forest.tree_of_word()
    is_next = (tree[aligned[after]] == tree[words]) & (aligned[after] > words)
    return words, partner[aligned[np.where(is_next | (aligned[after] < words), after, after - 1)]]


def _rows(
    counts: Scorer, words: np.ndarray, others: np.ndarray, column: str, ours: object, theirs: object
) -> pd.DataFrame:
    gold, parsed = counts.gold, counts.parsed
    trees, other_trees = (
        np.searchsorted(f.offsets, w, "right") - 1 for f, w in ((gold, words), (parsed, others))
    )
    cells = (
        *(gold.ids[trees], parsed.paths[other_trees], parsed.word_lines(others)),
        *(_values(gold.forms, words), column.upper(), ours, theirs),
        *(gold.paths[trees], gold.word_lines(words)),
        *(trees, gold.lines[trees], words - gold.offsets[trees] + 1),
        *(parsed.ids[other_trees], parsed.lines[other_trees]),
        others - parsed.offsets[other_trees] + 1,
    )
    return pd.DataFrame(dict(zip([*COLUMNS, *PLACES], cells, strict=True)), index=words)


def by_kind(found: pd.DataFrame) -> pd.DataFrame:
    """`gold` and `parsed` keep only what names a kind: a label, or the features that changed."""

    def kind(column: str, ours: str, theirs: str) -> tuple[str, str]:
        if column not in ("FEATS", "MISC"):
            return (ours, theirs) if column in ("UPOS", "XPOS", "DEPREL") else ("", "")
        a, b = ({*cell.split("|")} for cell in (ours, theirs))
        return "|".join(sorted(a - b)) or "_", "|".join(sorted(b - a)) or "_"

    kinds = np.array(list(map(kind, found.column, found.gold, found.parsed)), object).reshape(-1, 2)
    return found.assign(gold=kinds[:, 0], parsed=kinds[:, 1])


def changes(found: pd.DataFrame) -> pd.DataFrame:
    """`differences` by kind, the commonest first."""
    columns = [name for name in ("system", "group", "column", "gold", "parsed") if name in found]
    counted = Counter(by_kind(found)[columns].itertuples(index=False, name=None))
    rows = [(*key, count) for key, count in counted.most_common()]
    return pd.DataFrame(rows, columns=[*columns, "count"])


def confusions(counts: Scorer, is_counted: np.ndarray | bool = True) -> pd.DataFrame:
    """Among aligned words, the commonest first. `share` is of the words with the gold relation."""
    ours, theirs = counts.as_scored("deprel")
    is_counted = counts.counted[0] & is_counted
    is_wrong = counts.is_aligned & ~counts.is_right("deprel") & is_counted
    pairs = Counter(
        zip(
            ours.codes[is_wrong].tolist(),
            theirs.codes[counts.partner[is_wrong]].tolist(),
            strict=True,
        )
    )
    totals = np.bincount(ours.codes, np.ones(len(is_wrong)) * is_counted)
    rows = [(ours.names[a], ours.names[b], n, n / totals[a]) for (a, b), n in pairs.most_common()]
    return pd.DataFrame(rows, columns=["gold", "parsed", "count", "share"])


def by_relation(counts: Scorer) -> pd.DataFrame:
    """A word is right if its head and its relation are, as in LAS."""
    ours, theirs = counts.as_scored("deprel")
    in_gold, in_parse = counts.counted
    is_right = counts.is_right("head", "deprel") & in_gold
    right, gold, parsed = (
        np.bincount(codes, minlength=len(ours.names))
        for codes in (ours.codes[is_right], ours.codes[in_gold], theirs.codes[in_parse])
    )
    table = pd.DataFrame({"relation": ours.names, "gold": gold, "parsed": parsed}).assign(
        precision=100 * right / parsed.clip(1),
        recall=100 * right / gold.clip(1),
        f1=200 * right / (gold + parsed).clip(1),
    )
    return table[gold + parsed > 0].sort_values("gold", ascending=False, kind="stable")
