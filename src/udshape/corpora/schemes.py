"""The tags and relations that two corpora can be compared by."""

from collections.abc import Sequence

from udshape.corpora.contrasts import Side
from udshape.corpora.corpus import LABEL_COLUMNS, Corpus
from udshape.errors import UdshapeError
from udshape.trees.annotation import own_labels
from udshape.trees.catalogue import Catalogue

_LABELS_NAMED = 4


def common_tags(a: Catalogue, b: Catalogue) -> str | None:
    """The column of tags that both have: UPOS, or else XPOS."""
    return next((c for c in ("upos", "xpos") if a.known(c) and b.known(c)), None)


def have_labels(a: Catalogue, b: Catalogue) -> bool:
    """Whether they have labelled dependencies to compare."""
    if not (a.has_dependencies and b.has_dependencies):
        return False
    return bool(common_tags(a, b)) or (a.known("deprel") and b.known("deprel"))


def have_one_scheme(a: Corpus, b: Corpus) -> bool:
    return have_labels(a.measured, b.measured) and not any(_own_labels(a, b).values())


def labelled_alike(sides: Sequence[Side], *, subtypes: bool = False) -> Catalogue:
    """The sides one after the other, with only the kinds of label that all have."""
    own = [side.sentences() for side in sides]
    a, b = own[0], own[-1]
    if len(own) > 2:
        b = Corpus.of("the rest", Catalogue.joined(own[1:])).measured
    names = sides[0].corpus.name, "the rest" if len(own) > 2 else sides[-1].corpus.name
    for name, sentences in zip(names, (a, b), strict=True):
        if not sentences.has_dependencies:
            raise UdshapeError(f"{name} has no sentence of two words or more to compare")
    if not have_labels(a, b):
        bare = [s.corpus for s, each in zip(sides, own, strict=True) if not have_labels(each, each)]
        cause = f"{bare[0].name} has neither" if bare else "they have no kind of label in common"
        if bare and have_labels(bare[0].sentences, bare[0].sentences):
            cause += " on all its words"
        raise UdshapeError(
            f"Constructions need tags or relations in both corpora, and {cause}. The metrics of "
            "shape need no labels: embedding, ted-embedding, ted, kernel and pq-gram."
        )
    kept = {common_tags(a, b), "deprel" if a.known("deprel") and b.known("deprel") else None}
    both = Catalogue.joined(own).without_columns(*{*LABEL_COLUMNS} - kept)
    return both if subtypes else both.without_subtypes()


def _own_labels(a: Corpus, b: Corpus) -> dict[str, list[str]]:
    """By kind of label that both have, what shows that they follow different schemes."""
    own = {}
    for kind, column in (("relations", "deprel"), ("tags", common_tags(a.measured, b.measured))):
        if column and a.measured.known(column) and b.measured.known(column):
            labels = own_labels(a.measured, b.measured, column)
            own[kind] = [
                f"only {corpus.name} has {', '.join(names[:_LABELS_NAMED])}"
                for corpus, names in zip((a, b), labels, strict=True)
                if names
            ]
    return own


def label_note(reference: Side, other: Side) -> str:
    """A warning where two corpora are annotated in different schemes, or one lacks some labels."""
    a, b, notes = reference.corpus, other.corpus, []
    if not have_labels(a.measured, b.measured):
        return ""
    own = _own_labels(a, b)
    for kind in ("relations", "tags"):
        if own.get(kind):
            notes.append(
                f"The two use different sets of {kind} ({'; '.join(own[kind])}), so much of what "
                "differs may be annotation, not language."
            )
        elif kind not in own and any(_has(each.sentences, kind) for each in (a, b)):
            bare = [each for each in (a, b) if not _has(each.measured, kind)]
            cause = f"One has UPOS and one XPOS for {kind}"
            if bare:
                some = _has(bare[0].sentences, kind)
                cause = f"{bare[0].name} " + (f"lacks some {kind}" if some else f"has no {kind}")
            notes.append(f"{cause}, so constructions go without them.")
    return " ".join(notes)


def _has(sentences: Catalogue, kind: str) -> bool:
    return sentences.known("deprel" if kind == "relations" else sentences.tag_column)
