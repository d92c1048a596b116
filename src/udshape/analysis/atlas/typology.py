"""Two rates for each treebank: orders from an atlas, or any features from the treebanks' files."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from udshape.analysis.atlas.building import language_facts
from udshape.analysis.atlas.counts import Atlas
from udshape.analysis.atlas.orders import ORDERS, order_rates
from udshape.analysis.counting.evidence import Evidence
from udshape.analysis.counting.features import Feature
from udshape.analysis.counting.profiles import columns_of
from udshape.analysis.samples.prepared import Prepared
from udshape.errors import UdshapeError, unknown
from udshape.formats.arguments import Trees, given_trees
from udshape.progress import track
from udshape.trees import SYNTAX
from udshape.wording import counted, figure, listed

_ABOUT, _FIGURES = ["treebank", "language", "family", "genus"], ["rate", "low", "high"]


def of_atlas(atlas: Atlas, names: Sequence[str]) -> pd.DataFrame:
    for name in {*names} - {*ORDERS}:
        raise UdshapeError(
            f"{unknown('order', name, ORDERS)} A request or a profile's feature needs the "
            "treebanks themselves: name their folder."
        )
    rates = [order_rates(atlas, name)[_FIGURES].to_numpy() for name in names]
    labels = [f"{name.replace('_', ' ')} (%)" for name in names]
    return _table(atlas.treebanks[_ABOUT], np.hstack(rates), labels, [])


def of_treebanks(
    treebanks: Mapping[str, Trees], axes: Sequence[tuple[str, Feature | None]]
) -> pd.DataFrame:
    """An axis without a feature is an order. One treebank is in memory at a time."""
    features = {str(n): feature for n, (_, feature) in enumerate(axes) if feature}
    rates, faults = np.full((len(treebanks), 2, len(_FIGURES)), np.nan), []
    for row, name in enumerate(track(treebanks, "Treebanks", len(treebanks))):
        forest = given_trees(treebanks[name], {*SYNTAX, *columns_of(features)})
        for axis, (title, feature) in enumerate(axes):
            try:
                if feature is None:
                    found = order_rates(Atlas.of_corpus(Prepared.of(name, forest)), title)
                else:
                    evidence = Evidence({name: forest})
                    tallies, kind, lacking = feature.tallies(evidence.graphs)
                    if lacking:
                        raise UdshapeError(lacking[name])
                    found = evidence.rates(tallies, kind)
                rates[row, axis] = found[_FIGURES].iloc[0]
            except UdshapeError as error:
                faults.append(str(error))
    if faults and np.isnan(rates[:, :, 0]).any(axis=1).all():
        raise UdshapeError(faults[0])
    about = pd.DataFrame(map(language_facts, treebanks))[_ABOUT]
    labels = [f"{title.replace('_', ' ')} ({f.scale if f else '%'})" for title, f in axes]
    return _table(about, rates.reshape(len(treebanks), -1), labels, faults)


def _table(
    about: pd.DataFrame, rates: np.ndarray, labels: list[str], faults: list[str]
) -> pd.DataFrame:
    table = about.join(pd.DataFrame(rates, columns="x x_low x_high y y_low y_high".split()))  # noqa: SIM905
    has_both = table.x.notna() & table.y.notna()
    conclusion = (
        f"x is {labels[0]}, and y is {labels[1]}, in {counted(has_both.sum(), 'treebank')}."
    )
    if min(table.x[has_both].nunique(), table.y[has_both].nunique()) > 2:
        rho = figure(table.x.corr(table.y, "spearman"), 2)
        conclusion += f" Spearman's correlation is {rho}; related languages are not independent."
    without = [f"No point for {listed(list(table.treebank[~has_both]))}."] * (not has_both.all())
    table.attrs = {"labels": labels, "conclusion": conclusion, "notes": without + faults[:3]}
    return table
