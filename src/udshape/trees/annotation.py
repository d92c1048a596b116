"""What a corpus annotates: its columns, features and labels, and the schemes that they follow.

Whatever counts or scores asks here first, so that "not annotated" never comes out as 0. A method
whose name starts with `lacks` gives the reason as a phrase that follows the corpus's name, such
as "has no lemmas", or "" if nothing is lacking.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import numpy as np

from udshape.trees.catalogue import Catalogue
from udshape.trees.census import WITH_ENTRIES, Census
from udshape.trees.forest import Forest, has_words
from udshape.trees.labels import BLANKS, main_relation
from udshape.trees.punctuation import word_counts
from udshape.trees.universal import RELATIONS, TAGS
from udshape.wording import counted, listed

_LARGE = 5000  # words; a corpus of this size has any usual label, if it marks it at all
_FOREIGN_SHARE = 0.05  # of the words; with more labels of its own, it is another scheme
_FOREIGN_XPOS = 0.3  # a rich tagset has many tags that another sample of it lacks
_MOST_BLANK = 0.05  # of the sentences
_LONG_FILE = 200  # words
_PLAIN_USES = 50  # of a relation, among which a subtype would show
_EXPECTED_USES = 100  # so many are not missing by chance
_ENGLISH_SHARE = 2 / 3  # of the function words
_ENGLISH_SHARE_UNTAGGED = 0.3  # of all words

_COLUMN_NAMES = {"lemma": "lemmas", "deprel": "relations", "words": "word forms"}
# Edited prose rightly has none of these, however long it is.
_OF_SOME_TEXTS = {"discourse", "vocative", "reparandum", "goeswith", "list", "INTJ", "SYM", "X"}
_FUNCTION_TAGS = {"ADP", "AUX", "CCONJ", "DET", "PRON", "SCONJ"}
PENN_TAGS = {
    *("CC", "CD", "DT", "EX", "FW", "IN", "JJ", "JJR", "JJS", "LS", "MD", "NN", "NNS", "NNP"),
    *("NNPS", "PDT", "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP", "SYM", "TO", "UH", "VB"),
    *("VBD", "VBG", "VBN", "VBP", "VBZ", "WDT", "WP", "WP$", "WRB", "ADD", "AFX", "GW", "XX"),
    *("HYPH", "NFP", "-LRB-", "-RRB-", "_SP", "``", "''", *".,:$#()"),
}
_ENGLISH_WORDS = """
    the a an this that these those some any no all each every both another and or but nor if
    because as than while although though whether since until of in to for on with at by from about
    into over after before between through under up out off down i me my you your he him his she
    her it its we us our they them their who whom whose which what there something anything nothing
    everything be am is are was were been being have has had do does did will would can could may
    might must shall should not 's 're 've 'd 'll 'm n't
"""

Holds = Callable[[str], bool]  # of a label


class Annotation:
    """Of one corpus. `sources` are the inputs that it was cut from, if it is a part of any.

    A part that never uses a label, where its source does, has a true 0.
    """

    def __init__(self, trees: Forest | Catalogue, sources: Sequence[Annotation] = ()) -> None:
        self.sentences, self._sources = Catalogue.of(trees), sources
        self._census = self.sentences.census
        self._reasons: dict[str, str] = {}

    @cached_property
    def _main_relations(self) -> Census:
        return self._census("deprel").without_subtypes()

    @cached_property
    def has_ud_relations(self) -> bool:
        return _are_among(self._main_relations, RELATIONS)

    @cached_property
    def has_sud_relations(self) -> bool:
        return bool(self._main_relations.count({"subj", "comp"}.__contains__))

    @cached_property
    def has_ud_tags(self) -> bool:
        return _are_among(self._census("upos"), TAGS)

    @cached_property
    def has_penn_tags(self) -> bool:
        return _are_among(self._census("xpos"), PENN_TAGS)

    @cached_property
    def has_subtypes(self) -> bool:
        return bool(self._census("deprel").count(lambda r: r != main_relation(r)))

    @cached_property
    def _n_words(self) -> int:
        return int(word_counts(self.sentences).sum())

    @property
    def is_large(self) -> bool:
        return self._n_words >= _LARGE

    @cached_property
    def is_english(self) -> bool:
        """By its function words or, where it has no text, by the Penn Treebank's tags."""
        if self._sources and not self.is_large and all(s.is_english for s in self._sources):
            return True
        if self._blank_sentences("words").all():
            return self.has_penn_tags
        counts = self.sentences.map(lambda part, _: _english_words(part))
        n_function, n_listed_function, n_listed = np.sum(list(counts), axis=0)
        if n_function:
            return bool(n_listed_function / n_function >= _ENGLISH_SHARE)
        return self.has_penn_tags or bool(n_listed / self._n_tokens >= _ENGLISH_SHARE_UNTAGGED)

    @cached_property
    def _n_tokens(self) -> int:
        return int(self.sentences.lengths.sum())

    def lacks_column(self, column: str) -> str:
        """`column` is one of CoNLL-U's, in lower case, or `words`."""
        what = _COLUMN_NAMES.get(column, column.upper())
        if what not in self._reasons:
            self._reasons[what] = self._gap(what, self._blank_sentences(column))
        return self._reasons[what]

    def _blank_sentences(self, column: str) -> np.ndarray:
        if column == "words":
            return ~self.sentences.for_each(
                lambda part: np.fromiter(map(has_words, part.words), bool)
            )
        is_blank, files = self._census(column).is_blank, self.sentences.files
        if column not in ("feats", "misc"):
            return is_blank
        # Many sentences rightly have no features, but hardly all those of a long file.
        is_long = self._tokens_by_file >= _LONG_FILE
        if is_blank.all():
            is_filled = any(source.sentences.known(column) for source in self._sources)
            return is_blank & (not is_filled or is_long.any())
        is_bare = is_long & (np.bincount(files, ~is_blank) == 0)
        return is_bare[files] & (column == "feats")

    @cached_property
    def _tokens_by_file(self) -> np.ndarray:
        return np.bincount(self.sentences.files, self.sentences.lengths)

    def _gap(self, what: str, is_lacking: np.ndarray) -> str:
        if is_lacking.all():
            return f"has no {what}"
        if is_lacking.mean() <= _MOST_BLANK:
            return ""
        return (
            f"has no {what} in {counted(int(is_lacking.sum()), 'sentence')} (one is "
            f"{self.sentences[int(is_lacking.argmax())].ids[0]}), which must be left out first"
        )

    def lacks_ud(self, column: str) -> str:
        """Whether `upos` or `deprel` has other labels than those of UD, version 2."""
        is_relation = column == "deprel"
        if self.has_ud_relations if is_relation else self.has_ud_tags:
            return ""
        labels = self._main_relations if is_relation else self._census(column)
        if not labels.known:
            return self.lacks_column(column)
        kind, known = ("relations", RELATIONS) if is_relation else ("tags", TAGS)
        return f"has {kind} that are not UD's, such as {listed(_own(labels, known)[0][:3])}"

    def lacks_feature(self, name: str) -> str:
        """One of FEATS or MISC, with `Number[psor]` as `Number__psor`."""

        def has(cell: str) -> bool:
            return f"|{name}=" in f"|{cell}".replace("[", "__").replace("]", "")

        return self._lacks(f"feature {name}", WITH_ENTRIES, has, lambda _: True)

    def lacks_labels(self, column: str, asked: Sequence[str], found: Callable[[str], bool]) -> str:
        """Of `upos`, `xpos` or `deprel`. `found` tells the labels that do for those `asked`."""
        kind = {"upos": "tag", "xpos": "XPOS", "deprel": "relation"}[column]
        if any(label in _OF_SOME_TEXTS for label in asked):
            return ""

        def would_have(corpus: Annotation) -> bool:
            return all(corpus._would_have(column, label) for label in asked)

        what = f"{kind} {' or '.join(asked)}"
        return self._lacks(what, [column], found, would_have)

    def _would_have(self, column: str, label: str) -> bool:
        """Whether a label that the corpus never uses is one that it does not mark."""
        if column == "xpos":
            return not self.has_penn_tags if label in PENN_TAGS else self.is_large
        if column == "upos":
            return self.is_large or self.has_ud_tags != (label in TAGS)
        main = main_relation(label)
        if self.is_large or (self.has_ud_relations and main.isalpha() and main not in RELATIONS):
            return True
        n_plain = self._main_relations.count(main.__eq__)
        return n_plain >= (_PLAIN_USES if self.has_subtypes else 1)

    def lacks_subtypes(self, asked: Sequence[str], found: Callable[[str], bool]) -> str:
        """Subtypes of whichever relation, such as `pass`."""
        return self._lacks(
            f"subtype {' or '.join(asked)}" if asked else "subtypes of relations",
            ["deprel"],
            found,
            lambda corpus: corpus.is_large or not corpus.has_subtypes,
        )

    def lacks_cases(self, count: int, least: float, is_often_unmarked: bool) -> str:
        """Of something that a treebank may leave unmarked, given how often it was found.

        `least` is the rate per 100 words below which the cases are strays.
        """
        is_bare = not (self.sentences.known("feats") or self.has_subtypes)
        if not count and (self.is_large or (is_bare and is_often_unmarked)):
            return "does not mark it"
        if count and 100 * count < least * self._n_words:
            return "marks it in a few stray cases only"
        return ""

    def _lacks(
        self,
        what: str,
        columns: Sequence[str],
        holds: Holds,
        would_have: Callable[[Annotation], bool],
    ) -> str:
        if (uses := self._uses_by_file(columns, holds)).any():
            # Some files should have many uses, by the other files, and have none.
            words = self._tokens_by_file
            is_without = (uses == 0) & (
                words * uses.sum() / words[uses > 0].sum() >= _EXPECTED_USES
            )
            return self._gap(what, is_without[self.sentences.files]) if is_without.any() else ""
        shares = (
            each._uses_by_file(columns, holds).sum() / each._n_tokens for each in self._sources
        )
        if share := max(shares, default=0):
            is_unmarked = share * self._n_tokens >= _EXPECTED_USES
        else:
            is_unmarked = any(map(would_have, self._sources or [self]))
        return f"does not use the {what}" if is_unmarked else ""

    def _uses_by_file(self, columns: Sequence[str], holds: Holds) -> np.ndarray:
        uses = np.zeros(len(self._tokens_by_file))
        for column in filter(self.sentences.known, columns):
            uses += self._census(column).by_file(holds, len(uses))
        return uses


def _english_words(forest: Forest) -> list[int]:
    """How many function words there are, how many of those are English, and of all words."""
    words = set(_ENGLISH_WORDS.split())
    is_listed = forest.forms.where(lambda form: form.lower().replace("\u2019", "'") in words)
    is_function = forest.column("upos").where(_FUNCTION_TAGS.__contains__)
    return [int(each.sum()) for each in (is_function, is_listed & is_function, is_listed)]


def own_labels(
    a: Catalogue, b: Catalogue, column: str, most: float = _FOREIGN_SHARE
) -> tuple[list[str], list[str]]:
    """The labels, commonest first, that show each of two corpora to follow a scheme of its own.

    Two UD treebanks may each lack some of UD's labels, so only others tell of a scheme.
    """
    if not (a.known(column) and b.known(column)):
        return [], []
    labels = [a.census(column), b.census(column)]
    if column == "deprel":
        labels = [each.without_subtypes() for each in labels]
    universal = RELATIONS if column == "deprel" else TAGS

    def telling(ours: Census, theirs: Census) -> list[str]:
        names, share = _own(ours, {*universal, *_own(theirs, ())[0]})
        return names if share > most else []

    return telling(*labels), telling(*labels[::-1])


def scheme_difference(gold: Annotation, parsed: Annotation, column: str) -> str:
    """For two analyses of one text, the labels that show a column to be in two schemes, if any."""
    pair = gold, parsed
    is_standard = {
        "deprel": any(each.has_ud_relations for each in pair),
        "upos": any(each.has_ud_tags for each in pair),
        "xpos": any(each.has_penn_tags for each in pair),
    }[column]
    if (
        not is_standard and gold.sentences.lengths.sum() < _LONG_FILE
    ):  # too little to know a scheme by
        return ""
    most = _FOREIGN_XPOS if column == "xpos" else _FOREIGN_SHARE
    own = own_labels(gold.sentences, parsed.sentences, column, most)
    sides = zip(("gold", "the parse"), own, strict=True)
    return "; ".join(f"only {side} has {listed(names[:3])}" for side, names in sides if names)


def _own(labels: Census, shared: Collection[str]) -> tuple[list[str], float]:
    """The labels in use but those `shared`, commonest first, and their share of the words."""
    uses = labels.uses
    codes = [
        code
        for code in np.argsort(-uses, kind="stable")
        if uses[code] and labels.names[code] not in (*BLANKS, "ROOT")
        if labels.names[code] not in shared
    ]
    return [labels.names[code] for code in codes], uses[codes].sum() / uses.sum()


def _are_among(labels: Census, known: Collection[str]) -> bool:
    return labels.known and bool(_own(labels, known)[1] <= _FOREIGN_SHARE)
