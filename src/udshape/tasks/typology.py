"""Two rates for each treebank: orders from an atlas, or any features from the treebanks' files."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
import pandas as pd

from udshape.corpora.design import Design
from udshape.corpora.options import Options, one_or_more
from udshape.corpora.parser_notice import origins_of, report_parse_among_treebanks
from udshape.corpora.reading import Corpora, Inputs, request_text
from udshape.errors import UdshapeError, unknown
from udshape.formats.arguments import Trees
from udshape.formats.files import PathLike
from udshape.formats.folders import treebank_folders
from udshape.progress import track
from udshape.render.result import FIGURE_ENDINGS, TABLE_ENDINGS, Result, Row
from udshape.render.text import Aside, Block, Grid
from udshape.tasks.counting.features import Feature, columns_of, feature_of, read_features
from udshape.tasks.counting.profile_files import Entry
from udshape.tasks.counting.rate_tables import RateTable, Thing, table_rows
from udshape.tasks.methods import PROGRAM
from udshape.tasks.placing.building import language_facts
from udshape.tasks.placing.counts import SHIPPED, Atlas
from udshape.tasks.placing.orders import FEWEST_CASES, ORDERS, order_rates, too_few
from udshape.tasks.task import made_from, table_task
from udshape.wording import counted, figure, listed, rate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ABOUT, _FIGURES = ["treebank", "language", "family", "genus"], ["rate", "low", "high"]
_REASONS_SAID = 5


class _Axis(NamedTuple):
    """Without a feature, it is one of the `ORDERS`."""

    title: str
    feature: Feature | None = None

    @property
    def label(self) -> str:
        return f"{self.title.replace('_', ' ')} ({self.feature.scale if self.feature else '%'})"

    @property
    def cases(self) -> str:
        """What the total is of."""
        if self.title in ORDERS and not (self.feature and self.feature.scale != "per 100 matches"):
            return ORDERS[self.title].about
        return f"cases for {self.title}"

    @property
    def definition(self) -> str:
        if not self.feature:
            return f"the percentage of {self.cases} that come before their head"
        entry = self.feature.entry
        if entry.measure:
            return f"{self.label}: {entry.about.lower() or entry.measure}"
        asked = " plus ".join(f"`{' '.join(each.split())}`" for each in one_or_more(entry.request))
        if entry.whether:
            return f"the percentage of the matches of {asked} for which `{entry.whether}` holds"
        per = entry.per if "{" not in entry.per else f"matches of `{entry.per}`"
        return f"the matches of {asked} per 100 {per}"


class Typology(Result):
    """A row for each treebank, with its two rates."""

    ENDINGS = (*TABLE_ENDINGS, *FIGURE_ENDINGS)

    def cells(self, row: Row) -> dict[str, str]:
        found = {"treebank": row["treebank"], "genus": row["genus"]}
        for axis in "xy":
            value, low, high, total = (row[axis + end] for end in ("", "_low", "_high", "_total"))
            ends = (
                f" ({figure(low, 1)} to {figure(high, 1)})"
                if np.isfinite([low, high]).all()
                else ""
            )
            found[axis] = rate(value) + ends if np.isfinite(value) else ""
            found[f"{axis}: cases"] = (
                f"{row[f'{axis}_count']:,.0f} in {total:,.0f}" if np.isfinite(total) else ""
            )
        return found

    def as_text(self) -> Iterator[Block]:
        yield Grid(list(map(self.cells, self.rows.to_dict("records"))), 2)
        yield from map(Aside, [self.conclusion, *self.notes])

    def draw(self, figure: "Figure") -> None:
        from udshape.render.figures import atlas

        atlas.typology(figure, self.rows)


@table_task()
def typology(
    x: PathLike,
    y: PathLike,
    treebanks: Corpora | None = None,
    *,
    x_whether: str | None = None,
    y_whether: str | None = None,
    features: PathLike = "universal",
    atlas: PathLike | None = None,
) -> Typology:
    """Two rates against each other, with a point for each treebank.

    Args:
        x: An order of words, such as object_before_verb. With a folder of treebanks it may also
            be a feature of a profile, or a request.
        y: Another, such as adposition_before_noun.
        treebanks: A folder of treebanks to count in, in place of the atlas.
        x_whether (CLAUSE): Makes the rate of the request x a percentage of its matches.
        y_whether (CLAUSE): The same for y.
        features (NAME): The profile that names the features: universal, english or a file.
        atlas (FILE): An atlas that the workflow built, in place of the package's.

    Returns:
        A row for each treebank, with its `x` and `y`, their 95% intervals, and the count and
        total of each. A rate needs 20 cases. Where one is empty, `missing` says why.
    """
    x, y = request_text(x), request_text(y)
    if any(whether and "{" not in axis for axis, whether in ((x, x_whether), (y, y_whether))):
        raise UdshapeError("A `whether` goes with a request, and not with a name")
    if treebanks is None:
        found = _of_atlas(Atlas.named(atlas), [x, y])
        return made_from(found, Inputs({"atlas": atlas or SHIPPED}, Options()))
    if atlas:
        raise UdshapeError("Give either an atlas or a folder of treebanks")
    named = read_features(features)

    def axis(text: str, whether: str | None) -> _Axis:
        if "{" in text:
            asked = feature_of(Entry(request=text, whether=whether))
            return _Axis(f"{whether}, in {text}" if whether else text, asked)
        if text not in (*named, *ORDERS):
            raise UdshapeError(unknown("feature", text, {**named, **ORDERS}))
        return _Axis(text, named.get(text))

    given = (
        treebanks if isinstance(treebanks, Mapping) else treebank_folders([cast("str", treebanks)])
    )
    found = _of_treebanks(given, [axis(x, x_whether), axis(y, y_whether)])
    inputs = treebanks if isinstance(treebanks, Mapping) else {"treebanks": treebanks}
    return made_from(found, Inputs(inputs, Options()))


def _of_atlas(atlas: Atlas, names: Sequence[str]) -> Typology:
    for name in {*names} - {*ORDERS}:
        raise UdshapeError(
            f"{unknown('order', name, ORDERS)} A request or a profile's feature needs the "
            "treebanks themselves: name their folder."
        )
    axes = [_Axis(name) for name in names]
    points = [order_rates(atlas, name).assign(missing="") for name in names]
    return _table(atlas.treebanks[_ABOUT], axes, points, "the stored counts of an atlas")


def _of_treebanks(treebanks: Mapping[str, Trees], axes: Sequence[_Axis]) -> Typology:
    """One treebank is in memory at a time."""
    features = {axis.title: axis.feature for axis in axes if axis.feature}
    rows: list[list[Row]] = [[] for _ in axes]
    origins = {}
    for name in track(treebanks, "Treebanks", len(treebanks)):
        design = Design.of({name: treebanks[name]}, {}, columns_of(features))
        origins[name] = origins_of(design.filtered[name])
        for own, axis in zip(rows, axes, strict=True):
            try:
                own.append(_point(design, axis) | {"missing": ""})
            except UdshapeError as error:
                own.append({"missing": str(error)})
    report_parse_among_treebanks(origins)
    points = [pd.DataFrame(own, columns=["count", "total", *_FIGURES, "missing"]) for own in rows]
    for each in points:
        if each.missing.astype(bool).all():
            raise UdshapeError(each.missing[0])
    about = pd.DataFrame(map(language_facts, treebanks))[_ABOUT]
    return _table(about, axes, points, "their files")


def _point(design: Design, axis: _Axis) -> Row:
    name, title, feature = design.reference, axis.title, axis.feature
    if feature is None:
        found = order_rates(Atlas.of_corpus(design.corpora[name]), title)
    else:
        tallies = feature.tallies(design.graphs, table_rows(design))
        if tallies.lacking:
            raise UdshapeError(tallies.lacking[name])
        found = RateTable(design, {title: Thing(tallies, feature.scale)}).rows
    return {column: found[column].iloc[0] for column in ("count", "total", *_FIGURES)}


def _table(
    about: pd.DataFrame, axes: Sequence[_Axis], points: Sequence[pd.DataFrame], source: str
) -> Typology:
    table, sizes, reasons = about.copy(), dict[str, pd.Series](), []
    for letter, axis, found in zip("xy", axes, points, strict=True):
        missing = [
            said or (f"{name} {few}" if (few := too_few(total, axis.cases)) else "")
            for name, said, total in zip(about.treebank, found.missing, found.total, strict=True)
        ]
        has_point = np.array(missing) == ""
        for column, end in zip(_FIGURES, ("", "_low", "_high"), strict=True):
            table[letter + end] = found[column].where(has_point).astype(float)
        sizes |= {f"{letter}_count": found["count"], f"{letter}_total": found.total}
        reasons.append([said and f"{letter} is missing, since {said}" for said in missing])
    table = table.assign(
        **sizes, missing=["; ".join(filter(None, r)) for r in zip(*reasons, strict=True)]
    )
    table.attrs["labels"] = [axis.label for axis in axes]
    notes = [f"{said}." for said in table.missing if said]
    if len(notes) > _REASONS_SAID:
        more = list(table.treebank[table.missing != ""])[_REASONS_SAID:]
        notes[_REASONS_SAID:] = [
            f"There is no point for {listed(more)} either. In --csv, `missing` says why."
        ]
    result = Typology(table, _conclusion(table), notes)
    result.methods = (
        f"With {PROGRAM} we computed two figures for {counted(len(table), 'treebank')} of "
        f"Universal Dependencies (de Marneffe et al. 2021), from {source}. x is "
        f"{axes[0].definition}, and y is {axes[1].definition}. Punctuation does not count as "
        "words, and copies of text count once. The 95% intervals are score intervals (Wilson 1927) "
        "from a variance clustered by runs of whole documents, or by documents or blocks of "
        "adjacent sentences (Liang and Zeger 1986). A treebank has no point if it does not "
        f"annotate what is counted, or has under {FEWEST_CASES} cases, which left "
        f"{counted(int((table.missing == '').sum()), 'point')}. Spearman's correlation is over "
        "the means of genera, since related languages are not independent."
    )
    return result


def _conclusion(table: pd.DataFrame) -> str:
    (x, y), points = table.attrs["labels"], table[table.missing == ""]
    said = f"x is {x}, and y is {y}, in {counted(len(points), 'treebank')}."
    genera = points.groupby(points.genus.where(points.genus != "", points.language))[["x", "y"]]
    if (means := genera.mean()).nunique().min() > 2:
        rho = figure(means.x.corr(means.y, "spearman"), 2)
        said += f" Over the means of {len(means):,} genera, Spearman's correlation is {rho}."
    return said
