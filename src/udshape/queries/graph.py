"""A corpus as requests see it: the features of its words, edges and sentences."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from udshape.parallel import Once
from udshape.trees.annotation import Annotation
from udshape.trees.catalogue import Catalogue
from udshape.trees.columns import ALL, Rows
from udshape.trees.forest import Forest
from udshape.trees.groups import blanks, numbered
from udshape.trees.heads import head_places
from udshape.trees.labels import BLANKS, Labels, main_relation, with_supertypes
from udshape.trees.sentences import Texts
from udshape.trees.statistics import levels
from udshape.trees.universal import FEATURES

# An edge's features are kept on its dependent, and a sentence's on its anchor, under these marks.
EDGE, META = "edge ", "meta "
LABEL, MAIN = f"{EDGE}label", f"{EDGE}1"
MARKS = (f"{META}newdoc", f"{META}newpar")
ANCHOR_FORM = "__0__"
COLUMNS = ("lemma", "upos", "xpos")
FORMS = ("form", "textform")
FRAME = "frame"
# The relations of core arguments: those of UD, and then those of SUD.
CORE = ("nsubj", "obj", "iobj", "csubj", "ccomp", "xcomp", "subj", "comp")
IN_MISC = "__MISC__"
# Where in a relation, such as SUD's `comp:obl@agent`, each of its further features stands.
EDGE_PARTS = {"2": ":([^@$/]+)", "deep": "@([^$/]+)", "subsem": r"\$([^@/]+)", "type": "/([^@$]+)"}


def entries(cell: str) -> dict[str, str]:
    """Of FEATS or MISC. Grew writes `Number[psor]` as `Number__psor`."""
    pairs = (entry.partition("=") for entry in cell.split("|"))
    return {feature_name(name): value for name, _, value in pairs if value}


def feature_name(name: str) -> str:
    return name.replace("[", "__").removesuffix("]")


def fallbacks(feature: str) -> list[str]:
    """`ExtPos/upos` is a word's ExtPos where it has one, and otherwise its upos."""
    return [feature] if feature.startswith(META) else feature.split("/")


def is_column(feature: str) -> bool:
    """Whether every word has it, in a corpus that has it at all."""
    return feature in (*COLUMNS, *FORMS, FRAME) or feature.startswith(EDGE)


def column_of(feature: str) -> tuple[str, ...]:
    """The columns of a forest that a feature is read from."""
    if feature.startswith(META):
        return ()
    if feature in FORMS:
        return ("multiword_length", "multiword_form")
    if feature.startswith(EDGE) or feature == FRAME:
        return ("deprel",)
    if feature in COLUMNS:
        return (feature,)
    return ("feats", "misc", "multiword_feats", "multiword_misc")


class Graph:
    """A whole corpus, and what its features mean. Requests are matched in its parts."""

    def __init__(self, trees: Forest | Catalogue, sources: Sequence["Graph"] = ()) -> None:
        """`sources` are the inputs that the corpus was cut from, if it is a part of any."""
        self.sentences, self.sources = Catalogue.of(trees), sources
        self.annotation: Annotation = Annotation(self.sentences, [s.annotation for s in sources])
        self.size = int(self.sentences.lengths.sum()) + len(self.sentences)  # in nodes
        self.kept = Once()

    def comment(self, feature: str) -> Texts | None:
        """The `global.` before a name may be part of the name."""
        name, keys = feature.removeprefix(META), self.sentences.keys
        spellings = (name, f"global.{name}", f"meta.{name}")
        return next((keys.columns[each] for each in spellings if each in keys), None)

    def opens(self, feature: str) -> np.ndarray:
        """For each sentence, whether it has one of the `MARKS`."""
        found = np.zeros(len(self.sentences), bool)
        if comment := self.comment(feature):
            spans = comment(ALL)
            found[np.unique(numbered(spans)[0], return_index=True)[1]] = True
            found &= spans != ""
        # The first sentence that is left need not be the marked one, so the file's lines decide.
        mark = re.compile(rf"^#\s*{feature.removeprefix(META)}([ _]id)?(\s|=|$)", re.MULTILINE)
        if written := self.sentences.of_sentences.get("comment_lines"):
            for tree, lines in enumerate(chain.from_iterable(map(written, self.sentences.parts))):
                if lines:
                    found[tree] = bool(mark.search(lines))
        return found

    def feature_names(self, column: str) -> set[str]:
        """Those in `feats` or in `misc`, of words and of multiword tokens."""

        def names() -> set[str]:
            if self.sources:
                return set[str]().union(*(each.feature_names(column) for each in self.sources))
            both = filter(self.sentences.known, (column, f"multiword_{column}"))
            cells = (cell for each in both for cell in self.sentences.census(each).names)
            return {name for cell in cells for name in entries(cell)}

        return self.kept(("names", column), names)

    def takes_several(self, feature: str) -> bool:
        """Whether a comma parts its values, as in FEATS. In a gloss or a form it is only text."""
        return any(
            name.partition("__")[0] in FEATURES or name in self.feature_names("feats")
            for name in fallbacks(feature)
            if "feats" in column_of(name)
        )

    def readings(self, feature: str) -> tuple[str, Callable[[str], Iterable[str]]]:
        """Whose labels are read, and for a label the values of `feature` that find it."""
        if feature == MAIN:
            return LABEL, with_supertypes
        if self.takes_several(feature):
            return feature, lambda label: (label, *label.split(","))
        return feature, lambda label: (label,)

    def each_part(self, feature: str) -> Iterator[Labels]:
        """A feature's labels, for the words or the sentences of one part after another."""
        return self.sentences.map(lambda part, trees: self.labels(feature, part, trees))

    def labels(self, feature: str, part: Forest, trees: Rows) -> Labels:
        """One for each word or, of a comment, for each sentence; "" where it has none."""
        if not feature.startswith(META):
            return _first_known(word_feature(part, each) for each in fallbacks(feature))
        comment = self.comment(feature)
        return composed(Labels.of(*numbered(comment(trees) if comment else blanks(len(part)))))

    def has(self, feature: str) -> bool:
        return any(labels.codes.any() for labels in self.each_part(feature))

    def names(self, feature: str) -> set[str]:
        """A label that a filter took away is still no misspelling, so the sources' count too."""

        def found() -> set[str]:
            if self.sources and not (feature.startswith(META) or feature in (*FORMS, FRAME)):
                return set[str]().union(*(each.names(feature) for each in self.sources))
            return set(chain.from_iterable(each.names for each in self.each_part(feature))) - {""}

        return self.kept(("labels", feature), found)

    def values(self, feature: str) -> set[str]:
        """All that a request can find."""
        read, readings = self.readings(feature)
        return {value for label in self.names(read) for value in readings(label)} - {""}


def values_of_label(feature: str, label: str) -> list[str]:
    """The values of `feature` that find a word with this tag or relation."""
    if feature == MAIN:
        return with_supertypes(label)
    return [_part(label, feature.removeprefix(EDGE)) if feature.startswith(EDGE) else label]


def word_feature(forest: Forest, name: str) -> Labels:
    """One value a word, which is "" where it does not have the feature."""
    if name.startswith(EDGE):
        return forest.relation_labels.renamed(
            lambda label: _part(label or "_", name.removeprefix(EDGE))
        )
    if name in COLUMNS:
        return composed(forest.column(name).renamed(lambda value: "" if value in BLANKS else value))
    if name == FRAME:
        return _frames(forest)
    if name == "form":
        return composed(forest.forms)
    if name == "textform":
        own, joint = Labels.aligned([forest.forms, forest.column("multiword_form")])
        lengths = forest.token_lengths
        codes = np.select(
            [lengths == 1, lengths > 1], [own.codes, joint.codes], np.int64(len(own.names))
        )
        return composed(Labels.of(codes, (*own.names, "_")))
    # What a multiword token has counts once, on its first word. Its spacing is not that word's.
    columns = ["misc"] if name.startswith(IN_MISC) else ["feats", "misc"]
    name = name.removeprefix(IN_MISC)
    if not name.startswith("Space"):
        columns += [f"multiword_{column}" for column in columns]
    return composed(_first_known(entry(forest.column(column), name) for column in columns))


def _frames(forest: Forest) -> Labels:
    """The relations of each word's core dependents in their order, such as `nsubj iobj obj`."""
    relations, heads = forest.relation_labels, head_places(forest.heads, forest.offsets)
    is_core = relations.where(lambda relation: main_relation(relation) in CORE)
    core = np.flatnonzero(is_core & (forest.heads > 0))
    core = core[np.argsort(heads[core], kind="stable")]
    ranks = np.arange(len(core)) - np.searchsorted(heads[core], heads[core])
    frames, names, width = np.zeros(len(heads), np.int64), [""], len(relations.names)
    for level in levels(ranks):  # every head's first core dependent, then its second, and so on
        words = core[level]
        pairs = frames[heads[words]] * width + relations.codes[words]
        used, codes = np.unique(pairs, return_inverse=True)
        frames[heads[words]] = len(names) + codes
        names += [f"{names[n // width]} {relations.names[n % width]}".lstrip() for n in used]
    return Labels.of(frames, names)


def entry(cells: Labels, name: str) -> Labels:
    """One feature's values, from a column of FEATS or MISC."""
    start = name.partition("__")[0]  # spares splitting most cells
    return cells.renamed(lambda cell: entries(cell).get(name, "") if start in cell else "")


def composed(labels: Labels) -> Labels:
    """Spellings that Unicode defines as the same letters become one, in its form NFC."""
    if all(unicodedata.is_normalized("NFC", name) for name in labels.names):
        return labels
    return labels.renamed(lambda name: unicodedata.normalize("NFC", name))


def _first_known(choices: Iterable[Labels]) -> Labels:
    found, *others = choices
    for other in others:
        if len(other.names) > 1:
            found, other = Labels.aligned([found, other])
            found = Labels(np.where(found.codes > 0, found.codes, other.codes), found.names)
    return found


def _part(relation: str, feature: str) -> str:
    if feature in ("label", "1"):
        return relation if feature == "label" else main_relation(relation)
    found = re.search(EDGE_PARTS[feature], relation) if feature in EDGE_PARTS else None
    return found[1] if found else ""
