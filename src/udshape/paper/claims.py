"""The paper's claims, each with the criterion that decides it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from udshape.analysis.clusters import excess_matrix
from udshape.paper.evidence import NotTestable, Results, published_table2
from udshape.paper.targets import ALL_LANGUAGES, ALL_RANDOM

Finding = tuple[bool, str]  # whether the claim holds, and the figures

_SIMPLE = [
    f"Rand-{s}" for s in ("Star", "Balanced", "Uniform", "Linear", "Markov3", "Markov5", "Markov10")
]
_CONTEXT_FREE = "Rand-English-EWT-CF"
_FAR = {"Japanese-GSD", "Korean-Kaist", "Icelandic-IcePaHC", "Hindi-HDTB"}
_BRANCHES = (
    ("English", "Dutch", "German", "Icelandic", "Norwegian"),
    ("Catalan", "French", "Romanian", "Spanish"),
    ("Czech", "Polish", "Russian", "Latvian"),
    ("Estonian", "Finnish"),
    ("Hindi", "Persian"),
)
_TASKS = ["position_mean", "parent_mean", "class_mean"]


def _listed(values: pd.Series, digits: int = 2) -> str:
    return ", ".join(f"{name} {value:.{digits}f}" for name, value in values.items())


def _column(column: str, least: float, results: Results) -> Finding:
    r = results.languages[column].corr(published_table2()[column])
    return r >= least, f"r = {r:.3f}"


def _rising(names: list[str], results: Results) -> Finding:
    distances = results.corpora(names).embedding_mean
    return distances.is_monotonic_increasing, _listed(distances)


def _farthest(results: Results) -> Finding:
    farthest = results.languages.set_index("corpus", drop=False).embedding_mean.nlargest(4)
    return set(results.languages.embedding_mean.nlargest(4).index) == _FAR, _listed(farthest)


def _beyond_languages(names: list[str], results: Results) -> Finding:
    nearest = results.corpora(names).embedding_mean.nsmallest(1)
    farthest = results.languages.set_index("corpus").embedding_mean.nlargest(1)
    return nearest.iloc[0] > farthest.iloc[0], _listed(pd.concat([nearest, farthest]))


def _context_free_apart(results: Results) -> Finding:
    results.corpora([_CONTEXT_FREE])
    rows = results["distances"].set_index(["corpus", "metric", "lengths"]).dropna(subset="excess")
    if (key := (_CONTEXT_FREE, "embedding", "matched")) not in rows.index:
        raise NotTestable("distances.csv has no embedding rows at matched lengths")
    row = rows.loc[key]
    return (
        row.excess > 3 * row.excess_std,
        f"excess {row.excess:.2f}, deviation {row.excess_std:.2f}",
    )


def _families(results: Results) -> Finding:
    names = results.languages.corpus
    excess = excess_matrix(results["pairwise"]).loc[names, names].to_numpy(copy=True)
    np.fill_diagonal(excess, np.inf)
    languages = [name.split("-")[0] for name in names.index]
    nearest = dict(zip(languages, np.array(languages)[excess.argmin(axis=1)], strict=True))
    hits = [nearest[language] in branch for branch in _BRANCHES for language in branch]
    return sum(hits) > len(hits) / 2, f"{sum(hits)} of {len(hits)}"


def _best_encoder(task: str, winners: dict[str, str], results: Results) -> Finding:
    scores = results.real("table4").pivot(
        index="scenario", columns="encoder", values=f"{task}_mean"
    )
    holds = all(scores.loc[scenario].idxmax() == winner for scenario, winner in winners.items())
    return holds, "; ".join(
        f"{scenario}: {_listed(scores.loc[scenario], 1)}" for scenario in winners
    )


def _chance(results: Results) -> Finding:
    scores = results["table4"].query("scenario == 'S1'").set_index("encoder").class_mean
    return scores.between(45, 55).all(), _listed(scores, 1)


def _follows_ted(pick: str, metric: str, results: Results) -> Finding:
    r = results.real("table5").set_index("metric").corpora_paper[["embedding", "kernel", "pq-gram"]]
    return r.agg(pick) == metric, _listed(r)


def _tree_by_tree(results: Results) -> Finding:
    r = results.real("table5").set_index("metric").pairs_all_lengths["embedding"]
    return r >= 0.8, f"r = {r:.2f}"


def _fastest(ours: str, results: Results) -> Finding:
    seconds = results["table3"].set_index("method").seconds_mean
    seconds = seconds[[ours, "pq-gram", "kernel", "ted (zss)"]]
    return seconds.idxmin() == ours, f"seconds: {_listed(seconds, 4)}"


def _diameters(results: Results) -> Finding:
    rows = results.real("figure4").query("panel == 'Diameters'")
    widest = rows.sort_values("max_length").groupby("group").diameter.last()
    return widest[ALL_RANDOM] > widest[ALL_LANGUAGES], _listed(widest[[ALL_RANDOM, ALL_LANGUAGES]])


def _settles(figure: str, axis: str, start: int, results: Results) -> Finding:
    curves = results.real(figure).pivot_table(index=axis, columns="corpus", values="distance")
    if len(late := curves.loc[start:]) < 2:
        last = 100 * curves.pct_change().abs().max(axis=1).fillna(0).iloc[-1]
        raise NotTestable(
            f"the sweep ends at {curves.index[-1]:,}; its last step moves a distance by {last:.0f}%"
        )
    spread = ((late.max() - late.min()) / late.mean()).max()
    return spread < 0.05, f"distances vary by {100 * spread:.1f}% from there on"


def _near_best(setting: str, value: float, results: Results) -> Finding:
    rows = results.real("figure9")
    scores = rows[rows.setting == setting].set_index("value")[_TASKS]
    if value not in scores.index or value == scores.index.max():
        raise NotTestable(f"the sweep does not pass through {value}")
    behind = (scores.max() - scores.loc[value]).rename(lambda task: task.removesuffix("_mean"))
    return behind.max() <= 2, f"points behind the best: {_listed(behind, 1)}"


class Claim(NamedTuple):
    source: str
    text: str
    criterion: str
    test: Callable[[Results], Finding]


_OURS = dict.fromkeys(("S1", "S2", "S3"), "transformer")
_ORDER = "their embedding distances are in that order"
_RANKED = "the same winners"
_BEYOND = "farther in the embedding than the farthest language"
_NEAR_BEST = "within 2 points of the sweep's best on all three tasks"

CLAIMS = [
    Claim(
        "Table 2",
        "The languages' TED column",
        "r >= 0.9 with the printed one",
        partial(_column, "ted_mean", 0.9),
    ),
    Claim(
        "Table 2",
        "The languages' embedding column",
        "r >= 0.8 with the printed one",
        partial(_column, "embedding_mean", 0.8),
    ),
    Claim(
        "Section 5.2",
        "Japanese, Korean, Icelandic and Hindi are farthest from EWT",
        "the same four in the embedding",
        _farthest,
    ),
    Claim(
        "Table 2",
        "Simple random trees are farther than any language",
        _BEYOND,
        partial(_beyond_languages, _SIMPLE),
    ),
    Claim(
        "Table 2",
        "EWT's context-free trees are farther than any language",
        _BEYOND,
        partial(_beyond_languages, [_CONTEXT_FREE]),
    ),
    Claim(
        "Section 6.2",
        "Context-free trees lie apart from real ones",
        "an excess over 3 deviations, at matched lengths",
        _context_free_apart,
    ),
    Claim(
        "Table 2",
        "UDPipe is nearer to gold than spaCy",
        _ORDER,
        partial(_rising, ["English-EWT-UDPipe", "English-EWT-Spacy"]),
    ),
    Claim(
        "Table 2",
        "ChatGPT 5 parses nearer to gold than UDPipe, then 4o",
        _ORDER,
        partial(_rising, ["English-EWT-ChatGPT5", "English-EWT-UDPipe", "English-EWT-ChatGPT4o"]),
    ),
    Claim(
        "Section 6.1",
        "GPT-5 writes nearer to EWT than GPT-2",
        _ORDER,
        partial(_rising, ["Rand-GPT5", "Rand-GPT2"]),
    ),
    Claim(
        "Table 6",
        "Learners' English is nearer to EWT than spoken queries are",
        _ORDER,
        partial(_rising, ["English-ESL", "English-Atis"]),
    ),
    Claim(
        "Section 6.3",
        "Languages cluster by family",
        "most languages with a relative in their branch are nearest to one",
        _families,
    ),
    Claim(
        "Table 4",
        "Position: Tree Transformer wins S1 and S2, the Transformer S3",
        _RANKED,
        partial(_best_encoder, "position", _OURS | dict.fromkeys(("S1", "S2"), "tree-transformer")),
    ),
    Claim(
        "Table 4",
        "Parent: the Transformer wins every scenario",
        _RANKED,
        partial(_best_encoder, "parent", _OURS),
    ),
    Claim(
        "Table 4",
        "Language: the Transformer wins S2 and S3",
        _RANKED,
        partial(_best_encoder, "class", dict.fromkeys(("S2", "S3"), "transformer")),
    ),
    Claim(
        "Table 4",
        "Two halves of one corpus are told apart at chance level",
        "45% to 55% for every encoder",
        _chance,
    ),
    Claim(
        "Table 5",
        "The embedding follows TED best, over corpora",
        "the highest r under the paper's protocol",
        partial(_follows_ted, "idxmax", "embedding"),
    ),
    Claim(
        "Table 5",
        "The tree kernel follows TED worst",
        "the lowest r under the paper's protocol",
        partial(_follows_ted, "idxmin", "kernel"),
    ),
    Claim(
        "Section 5.3",
        "The embedding is a TED-like distance between trees",
        "r >= 0.8 over single pairs",
        _tree_by_tree,
    ),
    Claim(
        "Table 3",
        "Distances between existing vectors are fastest",
        "the least time for unrelated pairs",
        partial(_fastest, "embedding (vectors at hand)"),
    ),
    Claim(
        "Table 1",
        "The method is fastest, embedding included",
        "the least time for unrelated pairs",
        partial(_fastest, "embedding (with embedding)"),
    ),
    Claim(
        "Figure 4",
        "Random trees span more of the space than languages",
        "a larger diameter at the largest N",
        _diameters,
    ),
    Claim(
        "Figure 7",
        "Distances are stable from K = 10,000",
        "they vary by under 5%",
        partial(_settles, "figure7", "K", 10_000),
    ),
    Claim(
        "Figure 8",
        "Distances are stable from S = 1,000",
        "they vary by under 5%",
        partial(_settles, "figure8", "S", 1000),
    ),
    Claim("Figure 9", "H = 128 is on the plateau", _NEAR_BEST, partial(_near_best, "H", 128)),
    Claim(
        "Figure 9",
        "alpha = 0.8 is best for all three tasks",
        _NEAR_BEST,
        partial(_near_best, "alpha", 0.8),
    ),
]
