"""The tags and relations that two corpora can be compared by."""

import numpy as np

from udshape.analysis.samples.sides import Side
from udshape.errors import UdshapeError
from udshape.trees.forest import Forest
from udshape.trees.labels import BLANKS, Labels
from udshape.trees.universal import RELATIONS, TAGS

_FOREIGN_SHARE = 0.05  # of a corpus's words
_LABELS_NAMED = 4


def have_labels(a: Forest, b: Forest) -> bool:
    """Whether they have labelled dependencies to compare."""
    if not (a.heads.any() and b.heads.any()):
        return False
    has_tags = a.tag_labels.known and b.tag_labels.known
    return has_tags or (a.relation_labels.known and b.relation_labels.known)


def labelled_alike(first: Side, second: Side, *, subtypes: bool = False) -> Forest:
    """Both sides in one forest, with only the kinds of label that both have."""
    a, b = first.forest(), second.forest()
    for side, forest in ((first, a), (second, b)):
        if not forest.heads.any():
            raise UdshapeError(
                f"{side.corpus.name} has no sentence of two words or more to compare"
            )
    if not have_labels(a, b):
        bare = [side.corpus.name for side, f in ((first, a), (second, b)) if not have_labels(f, f)]
        cause = f"{bare[0]} has neither" if bare else "one has only tags, and one only relations"
        raise UdshapeError(
            f"Constructions need tags or relations in both corpora, and {cause}. The metrics of "
            "shape need no labels: embedding, ted-embedding, ted, kernel and pq-gram."
        )
    both = Forest.concatenate([a, b])
    tags, relations = both.tag_labels, both.relation_labels
    if not (a.tag_labels.known and b.tag_labels.known):
        tags = Labels.absent(len(both.heads))
    if not (a.relation_labels.known and b.relation_labels.known):
        relations = Labels.absent(len(both.heads))
    relations = relations if subtypes else relations.without_subtypes()
    return both.with_columns(upos=tags, deprel=relations)


def label_note(reference: Side, other: Side) -> str:
    """A warning where two corpora are annotated in different schemes, or one lacks some labels."""
    a, b, notes = reference.corpus, other.corpus, []
    if not have_labels(a.whole, b.whole):
        return ""
    relations = [corpus.whole.relation_labels.without_subtypes() for corpus in (a, b)]
    for kind, universal, ours, theirs in (
        ("relations", RELATIONS, relations[0], relations[1]),
        ("tags", TAGS, a.whole.tag_labels, b.whole.tag_labels),
    ):
        if ours.known != theirs.known:
            bare = b if ours.known else a
            notes.append(f"{bare.name} has no {kind}, so constructions go without them.")
            continue
        uses = _uses(ours), _uses(theirs)
        own = [
            f"only {corpus.name} has {', '.join(names)}"
            for corpus, mine, yours in ((a, *uses), (b, *uses[::-1]))
            if (names := _foreign(mine, {*yours, *universal}))
        ]
        if own:
            notes.append(
                f"The two use different sets of {kind} ({'; '.join(own)}), so much of what "
                "differs may be annotation, not language."
            )
    return " ".join(notes)


def _uses(labels: Labels) -> dict[str, float]:
    """Each label's share of the words, the commonest first."""
    shares = np.bincount(labels.codes) / len(labels.codes)
    return {labels.names[code]: shares[code] for code in np.argsort(-shares) if shares[code]}


def _foreign(uses: dict[str, float], shared: set[str]) -> list[str]:
    """Two UD treebanks may each lack some of UD's labels, so only others tell of a scheme."""
    names = [name for name in uses if name not in shared and name not in (*BLANKS, "ROOT")]
    return names[:_LABELS_NAMED] if sum(uses[name] for name in names) > _FOREIGN_SHARE else []
