"""Trees without their punctuation."""

from itertools import compress

from udshape.errors import UdshapeError
from udshape.trees.forest import Forest, Sentence


def without_punctuation(forest: Forest, name: str) -> Forest:
    """Drop each word with the tag PUNCT or the relation punct, unless it is the root.

    Its dependents go to its own head. Every sentence stays, in its place.
    """
    if not any(column.strip("_\t") for column in (*forest.tags, *forest.relations)):
        raise UdshapeError(f"{name} has no tags or relations, so its punctuation is unknown")
    sentences = []
    for tree, heads in enumerate(forest.to_lists()):
        columns = [
            column[tree].split("\t") if column[tree] else ["_"] * len(heads)
            for column in (forest.words, forest.tags, forest.relations)
        ]
        kept = [
            not head or (tag != "PUNCT" and relation.lower() != "punct")
            for head, _, tag, relation in zip(heads, *columns, strict=True)
        ]
        number = {
            old: new for new, old in enumerate([0, *compress(range(1, len(heads) + 1), kept)])
        }
        new_heads = []
        for head in compress(heads, kept):
            while head not in number:
                head = heads[head - 1]
            new_heads.append(number[head])
        words, tags, relations = ("\t".join(compress(column, kept)) for column in columns)
        place = forest.paths[tree], forest.lines[tree]
        sentences.append(Sentence(new_heads, forest.ids[tree], words, tags, relations, *place))
    return Forest.from_sentences(sentences)
