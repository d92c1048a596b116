"""Who is compared with whom: the corpora, their units, and the contrasts between them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from udshape.corpora import selection
from udshape.corpora.contrasts import FEWEST_SENTENCES, Contrast, Side, TooFewTrees, own_side
from udshape.corpora.corpus import Corpus
from udshape.corpora.dates import as_numbers
from udshape.corpora.layout import Layout
from udshape.corpora.options import Options
from udshape.corpora.parser_notice import report_unlike_parsers
from udshape.corpora.reading import Corpora, Inputs
from udshape.errors import UdshapeError
from udshape.progress import log, track
from udshape.queries.graph import Graph
from udshape.trees import SYNTAX
from udshape.trees.catalogue import Catalogue
from udshape.trees.forest import Forest
from udshape.trees.groups import grouped, numbered
from udshape.trees.units import with_hashes
from udshape.wording import counted, listed

REST = "the rest"
SMALLEST_GROUP = 2 * FEWEST_SENTENCES
MAX_COUNTED, MAX_COMPARED = 2000, 200  # corpora

Pair = tuple[str, str]  # a reference, and another corpus


class Design:
    """The corpora that a task works on, once they are read, filtered and grouped.

    `corpora` has the reference first. `filtered` has the inputs before they were grouped, and
    `sizes` has the sentences of every group, also of one that is later left out.
    """

    def __init__(self, inputs: Inputs, options: Options) -> None:
        if options.documents and options.pair_by not in (None, options.documents):
            raise UdshapeError("--pair-by names the documents too, so it takes no --documents")
        if options.pair_by and options.control:
            raise UdshapeError(
                "--pair-by compares within each pair, so it takes no --control. To hold several "
                "keys fixed, give each of them to --control"
            )
        self.inputs, self.options = inputs, options
        if empty := [name for name, each in inputs.catalogues.items() if not len(each)]:
            raise UdshapeError(f"Too few trees: {empty[0]} has none")
        catalogues = inputs.metadata.joined(inputs.catalogues, options.documents)
        self.filtered = selection.where(catalogues, options.where or ())
        report_unlike_parsers(self.filtered, inputs, options)
        needed = [*(options.control or ()), *filter(None, [options.trend])]
        catalogues = selection.groups(
            selection.having(self.filtered, needed), options.by, options.merge or ()
        )
        if len(catalogues) > MAX_COUNTED:
            raise UdshapeError(f"{len(catalogues):,} corpora are over the limit of {MAX_COUNTED:,}")
        if options.control and len(catalogues) < 2 and not options.trend:
            raise UdshapeError("--control needs corpora or groups to compare, or a --trend")
        if options.trend and (options.against or options.pair_by):
            raise UdshapeError(
                "--trend gives each corpus's own slope, so it takes no --against or --pair-by"
            )
        catalogues = selection.arranged(catalogues, options.against, options.pair_by)
        self.sizes = {name: len(each) for name, each in catalogues.items()}
        self.corpora = {name: self._corpus(name, each) for name, each in catalogues.items()}

    @classmethod
    def of(
        cls,
        corpora: "Corpora | Design",
        options: Mapping[str, Any],
        columns: Collection[str] | None = (),
    ) -> "Design":
        """Read tags and relations and these further `columns`, or with None all.

        A design is taken as it is, so that many questions can share the work of making it.
        """
        if isinstance(corpora, Design):
            return corpora
        checked = Options.given(options)
        return cls(
            Inputs(corpora, checked, None if columns is None else {*SYNTAX, *columns}), checked
        )

    def _corpus(self, name: str, sentences: Catalogue) -> Corpus:
        options = self.options.model_dump(include={"drop_punctuation", "pair_by", "control"})
        return Corpus.of(name, sentences, **options)

    def _with(self, corpora: dict[str, Corpus], **options: Any) -> Self:
        changed = copy(self)
        for cached in ("graphs", "sides", "contrasts", "layouts", "together", "counted"):
            vars(changed).pop(cached, None)
        changed.corpora, changed.options = corpora, self.options.model_copy(update=options)
        return changed

    def only(self, names: Iterable[str]) -> Self:
        """These corpora, with every sentence and all their punctuation."""
        corpora = {name: self.corpora[name] for name in names}
        whole = self._with(corpora, drop_punctuation=False, lengths="all")
        if self.options.drop_punctuation:
            whole.corpora = {name: whole._corpus(name, c.sentences) for name, c in corpora.items()}
        return whole

    def apart(self) -> Self:
        """With no corpus set against another, so that each keeps all its sentences."""
        apart = self._with(self.corpora)
        apart.contrasts = {}
        return apart

    def for_distances(self) -> Self:
        """Without the groups that are too small for a distance, and with one column of tags."""
        corpora = self._large_enough() if self.are_groups else self.corpora
        if len(corpora) > MAX_COMPARED:
            raise UdshapeError(f"{len(corpora):,} corpora are over the limit of {MAX_COMPARED}")
        catalogues = {name: corpus.sentences for name, corpus in corpora.items()}
        if {each.tag_column for each in catalogues.values()} == {"upos", "xpos"} and all(
            each.known("xpos") for each in catalogues.values()
        ):
            corpora = {n: self._corpus(n, f.without_columns("upos")) for n, f in catalogues.items()}
        return self._with(corpora)

    def _large_enough(self) -> dict[str, Corpus]:
        lengths, against = self.options.lengths, self.options.against
        sizes = {name: len(corpus.eligible(lengths)) for name, corpus in self.corpora.items()}
        if against is not None and sizes[against] < SMALLEST_GROUP:
            raise UdshapeError(
                f"The reference {against} has {counted(sizes[against], 'sentence')} to compare, "
                f"and a group needs {SMALLEST_GROUP}"
            )
        if small := [f"{name} ({size})" for name, size in sizes.items() if size < SMALLEST_GROUP]:
            log.warning(
                f"Left out {counted(len(small), 'group')} of under {SMALLEST_GROUP} sentences: "
                f"{listed(small, most=20)}"
            )
        if len(sizes) - len(small) < 2:
            raise UdshapeError(f"Comparing needs two groups of {SMALLEST_GROUP} sentences or more")
        return {name: each for name, each in self.corpora.items() if sizes[name] >= SMALLEST_GROUP}

    @property
    def are_groups(self) -> bool:
        return self.options.by is not None

    @property
    def reference(self) -> str:
        return next(iter(self.corpora))

    @property
    def against_first(self) -> list[Pair]:
        return [(self.reference, other) for other in list(self.corpora)[1:]]

    @cached_property
    def graphs(self) -> dict[str, Graph]:
        """The corpora as requests see them."""
        inputs = {name: Graph(each) for name, each in self.inputs.catalogues.items()}

        @cache
        def paths(sentences: Catalogue) -> set[str]:
            return set(numbered(sentences.paths)[1])

        def sources(name: str, own: Catalogue) -> list[Graph]:
            """A group, or what a filter leaves, annotates what its inputs annotate."""
            if name in inputs and not (self.are_groups or self.options.merge):
                return [inputs[name]] if len(own) < len(inputs[name].sentences) else []
            if len(inputs) == 1:
                return list(inputs.values())
            return [graph for graph in inputs.values() if paths(own) & paths(graph.sentences)]

        return {
            name: Graph(c.sentences, sources(name, c.sentences)) for name, c in self.corpora.items()
        }

    @property
    def is_against_rest(self) -> bool:
        """Whether each group is set against the rest. Of two, the rest is the other."""
        options = self.options
        is_free = options.against is None and not options.pair_by and not options.trend
        return self.are_groups and is_free and len(self.corpora) > 2

    @cached_property
    def sides(self) -> dict[str, tuple[str, Side]]:
        """Each corpus taken alone: its kind of unit, and its units.

        Beside groups of several documents, a group of one is one unit, and is not cut into blocks.
        """
        found: dict[str, tuple[str, Side]] = {n: own_side(c) for n, c in self.corpora.items()}
        if self.are_groups and any(unit == "document" for unit, _ in found.values()):
            for name, (unit, side) in found.items():
                documents = (
                    {*side.corpus.sentences.documents[side.trees]} if unit == "block" else ()
                )
                if "" not in documents and len(documents) == 1:
                    found[name] = "document", replace(side, units=np.zeros_like(side.units))
        return found

    @cached_property
    def contrasts(self) -> dict[str, Contrast]:
        """For rates: each later corpus against the first, unless the two have too few pairs.

        Each pair is taken by itself, so that a third corpus changes none of its figures.
        """
        found, faults = {}, []
        pairs = [] if self.is_against_rest or self.options.trend else self.against_first
        for pair in track(pairs, "Contrasts", len(pairs)):
            try:
                found[pair[1]] = self.contrast(*pair)
            except TooFewTrees as error:
                faults.append(error)
        if faults and not found:
            raise faults[0]
        return found

    def contrast(self, reference: str, other: str) -> Contrast:
        found = Contrast.of(self.corpora[reference], self.corpora[other], self.options.lengths)
        (unit, first), (its_unit, second) = (self.sides[side.corpus.name] for side in found.both)
        if found.unit != "block" or found.paired or "block" in (unit, its_unit):
            return found
        first = first[np.isin(first.trees, found.first.trees)]
        second = second[np.isin(second.trees, found.second.trees)]
        return replace(found, first=first, second=second, unit="document")

    @cached_property
    def layouts(self) -> dict[str, Layout]:
        return {name: Layout.of_contrast(contrast) for name, contrast in self.contrasts.items()}

    @property
    def has_only_versions(self) -> bool:
        """Whether each test is of two versions of the same units, which need no control."""
        return bool(self.layouts) and all(each.paired for each in self.layouts.values())

    @cached_property
    def together(self) -> Layout:
        """All the corpora, each with the units that it has alone."""
        kinds, lengths = {unit for unit, _ in self.sides.values()}, self.options.lengths
        layouts = [
            Layout.of([side[side.corpus.allows(lengths)[side.trees]]], unit)
            for unit, side in self.sides.values()
        ]
        unit = kinds.pop() if len(kinds) == 1 else "block" if "block" in kinds else "document"
        return Layout.of([side for layout in layouts for side in layout.sides], unit)

    @cached_property
    def counted(self) -> dict[str, Layout]:
        """For each corpus, the units of its rate. They hold the sentences that its test takes."""
        sides = {
            name: (unit, side[side.corpus.allows(self.options.lengths)[side.trees]])
            for name, (unit, side) in self.sides.items()
        }
        if self.options.trend:
            return self._along(sides, self.options.trend)
        found = {name: Layout.of([side], unit) for name, (unit, side) in sides.items()}
        for layout in self.layouts.values():
            # Among several contrasts, the reference stays whole.
            for side in layout.sides if len(self.corpora) == 2 else layout.sides[1:]:
                [own] = found[name := side.corpus.name].sides
                if layout.strata is not None or len(side) != len(own):
                    found[name] = Layout((side,), layout.unit)
        return found

    def _along(self, sides: Mapping[str, tuple[str, Side]], key: str) -> dict[str, Layout]:
        """A group with one value of the key is left out, so that the others keep their trends."""
        found, flat = {}, []
        for name, (numbers, is_dated) in self._numbers(key).items():
            unit, side = sides[name]
            own = numbers[side.trees]
            if len(np.unique(own[np.isfinite(own)])) < 2:
                flat.append(name)
            else:
                found[name] = Layout.along(side, unit, numbers, is_dated)
        if flat and not (found and self.are_groups):
            raise UdshapeError(f"A trend needs two values of {key} or more in {listed(flat)}")
        if flat:
            log.warning(f"Left out {listed(flat)}: a trend needs two values of {key} or more")
        return found

    def _numbers(self, key: str) -> dict[str, tuple[np.ndarray, bool]]:
        """Groups are read together, since one group's dates may settle how another's are meant."""
        values = {name: grouped(each.sentences.keys, key) for name, each in self.corpora.items()}
        if not self.are_groups:
            return {name: as_numbers(each, key) for name, each in values.items()}
        numbers, is_dated = as_numbers(np.concatenate(list(values.values())), key)
        parts = np.split(numbers, np.cumsum(list(map(len, values.values())))[:-1])
        return {name: (part, is_dated) for name, part in zip(values, parts, strict=True)}

    def contrasts_of(
        self,
        pairs: list[Pair],
        corpora: Mapping[str, Corpus] | None = None,
    ) -> dict[Pair, Contrast]:
        """Contrasts for the rows of one table, which all have one kind of unit.

        `corpora` stand in for the design's own, as when they have been given vectors.
        """
        corpora, lengths = corpora or self.corpora, self.options.lengths
        found = {
            (a, b): Contrast.of(corpora[a], corpora[b], lengths)
            for a, b in track(pairs, "Contrasts", len(pairs))
        }
        return dict(zip(found, of_one_kind(found.values()), strict=True))

    def against_the_rest(self, corpora: Mapping[str, Corpus] | None = None) -> Iterator[Contrast]:
        """Each corpus against all the others, which share one copy of the trees and vectors."""
        groups = list((corpora or self.corpora).values())
        vectors = [group.vectors for group in groups if group.vectors is not None]
        everything = replace(
            self._corpus(REST, Catalogue.concatenate([group.sentences for group in groups])),
            usable=np.concatenate([group.usable for group in groups]),
            vectors=np.concatenate(vectors) if len(vectors) == len(groups) else None,
            embed=next((group.embed for group in groups if group.embed), None),
            model=groups[0].model,
        )
        owners = np.repeat(np.arange(len(groups)), [len(group.sentences) for group in groups])
        has_blocks = any(group.units.kind == "block" for group in groups)
        for number, group in enumerate(track(groups, "Contrasts", len(groups))):
            found = Contrast.of(everything.without(owners == number), group, self.options.lengths)
            yield found.in_blocks() if has_blocks else found


def for_many_designs(trees: Forest) -> Catalogue:
    """What copies are recognised by is worked out now, and not again for each grouping."""
    return with_hashes(Catalogue.of(trees))


def of_one_kind(contrasts: Collection[Contrast]) -> list[Contrast]:
    """The rows of one table all have one kind of unit."""
    kinds = {each.unit for each in contrasts}
    if "block" in kinds:
        return [each.in_blocks() for each in contrasts]
    return [replace(each, unit="document") if len(kinds) > 1 else each for each in contrasts]
