"""What a reader should know of the units: in notes, and as a table with a row for each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from udshape.corpora.contrasts import Contrast, Side
from udshape.corpora.corpus import Corpus
from udshape.corpora.design import Design
from udshape.corpora.layout import controls_of, within_strata
from udshape.trees.catalogue import Catalogue
from udshape.trees.groups import file_names
from udshape.trees.punctuation import word_counts
from udshape.wording import counted, listed

BLOCKS_NOTE = (
    "Where a corpus marks no documents, the units are blocks of sentences, and the result is about "
    "these texts, not about others of their kind. "
    "Name the documents with --documents KEY[=PATTERN]; `udshape inspect` lists the keys."
)


def unit_table(design: Design, contrasts: Sequence[Contrast] | None = None) -> pd.DataFrame:
    """A corpus has the units of the first of the `contrasts` that it is in, or else its own."""
    found = {name: (each.unit, each.sides[0], False) for name, each in design.counted.items()}
    for contrast in reversed(contrasts or ()):
        found |= {
            side.corpus.name: (contrast.unit, side, contrast.paired) for side in contrast.both
        }
    for name, contrast in () if contrasts else design.contrasts.items():
        for each in (name, design.reference) if len(design.corpora) == 2 else (name,):
            found[each] = *found[each][:2], contrast.paired
    parts = [_unit_rows(*each).assign(corpus=name) for name, each in found.items()]
    for part, layout in (
        zip(parts, design.counted.values(), strict=True) if design.options.trend else ()
    ):
        part["trend"] = part.number.map(dict(enumerate(layout.x if layout.x is not None else ())))
    columns = ["corpus", "unit", "name", "pair", "control", "trend", "sentences", "words"]
    return pd.concat(parts, ignore_index=True).filter([*columns, "left_out", "copy_of"])


def own_unit_table(design: Design) -> pd.DataFrame:
    """Where no corpus is set against another, each has all its sentences but the copies."""
    parts = [_unit_rows(*own, False).assign(corpus=name) for name, own in design.sides.items()]
    columns = ["corpus", "unit", "name", "pair", "sentences", "words", "left_out", "copy_of"]
    return pd.concat(parts, ignore_index=True)[columns]


def _documents(sentences: Catalogue) -> np.ndarray:
    return np.where(sentences.documents == "", file_names(sentences.paths), sentences.documents)


def unit_names(unit: str, side: Side) -> np.ndarray:
    """A unit goes by its document or file, and a block by its first and last sentence."""
    sentences, trees = side.corpus.sentences, pd.Series(side.trees).groupby(side.units)
    first, ids = trees.min().to_numpy(), sentences.texts("ids")
    if unit == "block":
        return ids(first) + " to " + ids(trees.max().to_numpy())
    return _documents(sentences)[first]


def _unit_rows(unit: str, side: Side, paired: bool) -> pd.DataFrame:
    corpus, documents = side.corpus, _documents(side.corpus.sentences)
    sentences = pd.DataFrame({"words": word_counts(corpus.sentences)})
    sizes = {"sentences": ("words", "size"), "words": ("words", "sum")}
    kept = sentences.iloc[side.trees].assign(number=side.units).sort_index()
    units = kept.groupby("number", sort=False).agg(**sizes).reset_index()
    units = units.assign(name=unit_names(unit, side)[units.number], unit=unit)
    units["pair"] = units.number + 1 if paired else None
    if corpus.controls is not None:
        units["control"] = controls_of(side)[units.number]

    is_lost = np.ones(len(sentences), bool)
    is_lost[side.trees] = False
    trees, originals = np.flatnonzero(is_lost), corpus.units.trees
    is_copy, sources = ~np.isin(trees, originals), np.full(len(trees), "", object)
    if is_copy.any():
        contents = corpus.identity.contents
        originals = originals[np.isin(contents[originals], contents[trees[is_copy]])]
        source = dict(zip(contents[originals], documents[originals], strict=True))
        sources[is_copy] = [source.get(each, "") for each in contents[trees[is_copy]]]
    reason = "in no pair" if paired else "not compared"
    lost = sentences.iloc[trees].assign(
        document=documents[trees], left_out=np.where(is_copy, "a copy", reason), copy_of=sources
    )
    lost = lost.groupby(["document", "left_out"], sort=False)
    lost = lost.agg(copy_of=("copy_of", "last"), **sizes).reset_index(names=["name", "left_out"])
    return pd.concat([units.assign(left_out="", copy_of=""), lost.assign(unit="")])


def design_notes(design: Design) -> list[str]:
    """On overlaps, copies and blocks, where each corpus is set against the first."""
    contrasts = design.contrasts
    notes = [
        f"{name}: {note}" if len(contrasts) > 1 else note
        for name, contrast in contrasts.items()
        if (note := overlap_note(contrast))
    ]
    if contrasts:
        untested = [other for _, other in design.against_first if other not in contrasts]
        notes += [f"{name} has too few pairs to test." for name in untested]
    else:
        notes += filter(None, map(_copies_note, design.corpora.values()))
    is_controlled = design.options.control and not design.has_only_versions
    for name, layout in design.counted.items() if is_controlled else ():
        own = design.sides[name][1]
        whole = own[np.isin(own.trees, design.corpora[name].eligible(design.options.lengths))]
        if layout.unit != "block" and (n := len(whole) - len(within_strata(whole, layout.unit))):
            notes.append(
                f"{name}: left out {counted(n, 'sentence')} whose "
                f"{listed(design.options.control or ())} is not that of most of their "
                f"{layout.unit}. --documents can name smaller units."
            )
    notes += [
        f"{name}: {design.options.trend} varies within {counted(layout.n_spread, layout.unit)}. "
        "Each stands at the mean of its sentences, so a change inside it is not seen. "
        "--documents can name smaller units."
        for name, layout in design.counted.items()
        if layout.n_spread and layout.unit != "block"
    ]
    kinds = {layout.unit for layout in (*design.counted.values(), *design.layouts.values())}
    if "block" in kinds:
        notes.append(blocks_note(design))
    return notes


def blocks_note(design: Design) -> str:
    """Where the user has named the documents, the cause of blocks is another."""
    if not (design.options.documents or design.options.pair_by):
        return BLOCKS_NOTE
    return (
        "A corpus that is a single document is cut into blocks of sentences, so the result is "
        "about that text, not about others of its kind."
    )


def _copies_note(corpus: Corpus) -> str:
    if corpus.pair_by or not corpus.n_copies:
        return ""
    return (
        f"{corpus.name} has {counted(corpus.n_copies, 'sentence')} in copies, which are not "
        "counted again."
    )


def overlap_note(contrast: Contrast) -> str:
    copies = [_copies_note(side.corpus) for side in (contrast.reference, contrast.other)]
    return " ".join(filter(None, [_sharing_note(contrast), *copies]))


def _pairing_note(contrast: Contrast) -> str:
    left_out = [
        f"{counted(n, 'sentence')} of {side.corpus.name}"
        for side in (contrast.reference, contrast.other)
        if (n := len(side.corpus.sentences) - len(side))
    ]
    first = contrast.first
    note = (
        f"There are {counted(first.n_units, 'pair')}, one for each value of "
        f"{first.corpus.pair_by} that both have."
    )
    return f"{note} In no pair, and not tested: {listed(left_out)}." if left_out else note


def _sharing_note(contrast: Contrast) -> str:
    if contrast.first.corpus.pair_by:
        return _pairing_note(contrast)
    n_shared, n_retokenised = len(contrast.shared.first), contrast.shared.retokenised
    if not contrast.paired:
        notes = []
        if n_shared:
            notes.append(
                f"The two overlap in part, so they are not tested as pairs: the "
                f"{counted(n_shared, 'sentence')} in both went to {contrast.second.corpus.name} "
                f"alone, which is compared with the rest of {contrast.first.corpus.name}."
            )
        if n_retokenised:
            notes.append(
                f"Both have {counted(n_retokenised, 'sentence')} with other tokens, kept on both "
                "sides; that makes them look more alike."
            )
        return " ".join(notes)
    left_out = [f"{n_retokenised:,} tokenised differently"] if n_retokenised else []
    for side in (contrast.reference, contrast.other):
        if n_own := len(side.corpus.units.trees) - n_shared - n_retokenised:
            left_out.append(f"{n_own:,} only in {side.corpus.name}")
    note = f"Both have {counted(n_shared, 'sentence')}, which are tested as pairs."
    if (n_tested := len(contrast.first)) < n_shared:
        note = f"Of {n_shared:,} sentences that both have, {n_tested:,} are tested as pairs."
    if contrast.shared.reworded:
        note += f" They are versions of one text: the words differ in {contrast.shared.reworded:,}."
    return f"{note} Left out: {listed(left_out)}." if left_out else note
