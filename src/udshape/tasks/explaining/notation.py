"""A construction in STARK's notation, in plain words, and as a request for Grew-match."""

import json
import re
from collections.abc import Mapping, Sequence

from udshape.corpora.contrasts import Side
from udshape.errors import UdshapeError, unknown
from udshape.queries.expressions import joined
from udshape.queries.graph import COLUMNS, Graph, feature_name, word_feature
from udshape.trees.catalogue import Catalogue
from udshape.trees.construction_counts import CHAIN, FORK, Construction, Edge
from udshape.trees.forest import Forest
from udshape.trees.labels import BLANKS, Labels, main_relation
from udshape.trees.punctuation import bare_heads
from udshape.trees.universal import RELATIONS, TAGS

# Words of Grew's language, which are labels only in quotes.
_KEYWORDS = """pattern with without global commands rule strat package include import lexicon re
graph delta length shift shift_in shift_out add_edge del_edge add_node del_node del_feat
append_feats prepend_feats unorder insert Pick Alt Seq Iter If Onf Empty Try""".split()  # noqa: SIM905


def pattern(construction: Construction) -> str:
    """In sentence order, with the arrow's point at the dependent: `VERB >obl (ADP <case NOUN)`."""
    kind, edges = construction
    if kind == CHAIN:
        lower = _around(edges[1].head, [(edges[1], name_of(edges[1].dependent))])
        return _around(edges[0].head, [(edges[0], f"({lower})")])
    return _around(edges[0].head, [(edge, name_of(edge.dependent)) for edge in edges])


def _around(head: str, dependents: list[tuple[Edge, str]]) -> str:
    before = [f"{text} <{edge.relation}" for edge, text in dependents if edge.before]
    after = [f">{edge.relation} {text}" for edge, text in dependents if not edge.before]
    return " ".join([*before, name_of(head), *after])


def name_of(label: str) -> str:
    tag, values = parts_of(label)
    shown = ",".join(
        value if name in ("lemma", "form") else f"{name}={value}"
        for name, value in values.items()
        if value
    )
    return f"{tag}[{shown}]" if shown else tag or "_"


def description(construction: Construction) -> str:
    kind, edges = construction
    top = f"{_dependent(edges[0])} {_side(edges[0])} {_word(edges[0].head)}"
    if kind == CHAIN:
        return f"{top}, itself with {_dependent(edges[1])} {_side(edges[1])} it"
    if kind == FORK and edges[0].before == edges[1].before:
        second = f"{_dependent(edges[1])}, {_side(edges[1])} {_word(edges[0].head)}"
        return f"{_dependent(edges[0])}, then {second}"
    return f"{top}, and {_dependent(edges[1])} after it" if kind == FORK else top


def _side(edge: Edge) -> str:
    return "before" if edge.before else "after"


def _word(label: str) -> str:
    tag, values = parts_of(label)
    word = "a word" if tag in BLANKS else TAGS.get(tag, f"a word tagged {tag}")
    shown = ", ".join(f"{name} {value}" for name, value in values.items() if value)
    return f"{word} ({shown})" if shown else word


def _dependent(edge: Edge) -> str:
    word, relation = _word(edge.dependent), main_relation(edge.relation)
    subtype = edge.relation[len(relation) + 1 :]
    if relation not in RELATIONS:
        return word if edge.relation in BLANKS else f"{word} as {edge.relation}"
    role = RELATIONS[relation] + (f" ({subtype})" if subtype else "")
    return word if word.split(" ", 1)[-1] == role else f"{word} as {role}"


def grew(construction: Construction, tags: str = "upos", *, subtypes: bool) -> str:
    """H is the head, and A and B are the words that the first and the second edge lead to."""
    kind, edges = construction
    clauses = [_node("H", tags, edges[0].head)]
    for edge, name in zip(edges, "AB", strict=False):
        head = "A" if kind == CHAIN and name == "B" else "H"
        clauses += [
            _node(name, tags, edge.dependent),
            f"{head} {_arrow(edge.relation, subtypes)} {name}",
        ]
        clauses.append(f"{name} << {head}" if edge.before else f"{head} << {name}")
    if kind == FORK and edges[0].before == edges[1].before:
        clauses.append("A << B")
    return f"pattern {{ {'; '.join(clauses)} }}"


def _node(name: str, column: str, label: str) -> str:
    tag, values = parts_of(label)
    values = values if tag in BLANKS else {column: tag, **values}
    tests = [
        f"{feature}={_exactly(feature, value)}" if value else f"!{feature}"
        for feature, value in values.items()
    ]
    # A head of which nothing is asked could be the anchor above the root.
    return f"{name} [{', '.join(tests)}]" + (
        "; * -> H" if name == "H" and values and not any(values.values()) else ""
    )


def _exactly(feature: str, value: str) -> str:
    """A request for `Case=Acc` also finds `Acc,Nom`, which is another construction."""
    is_feature = feature not in (*COLUMNS, "form") and re.fullmatch(r"[\w,]+", value)
    return f"/{value}/" if is_feature else _quoted(value)


def _arrow(relation: str, subtypes: bool) -> str:
    """Grew calls a relation without its subtype `1`, and has an edge for each entry of DEPS too."""
    if relation in BLANKS:
        return "-[!enhanced]->"
    if not subtypes:
        return f"-[1={_quoted(relation)}, !enhanced]->"
    is_plain = re.fullmatch(r"[a-z]+(:[a-z]+)*", relation) and relation not in _KEYWORDS
    return f"-[{relation if is_plain else json.dumps(relation, ensure_ascii=False)}]->"


def _quoted(label: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z]\w*", label, re.ASCII) and label not in _KEYWORDS
    return label if is_plain else json.dumps(label, ensure_ascii=False)


_TAG = ("tag", "upos", "xpos")


def relabelled(sentences: Catalogue, sides: Sequence[Side], labels: Sequence[str]) -> Catalogue:
    """Among the `sides`, a word's label becomes its tag and each `name=value`, with tabs."""
    tags = sentences.tag_column
    names = [name for name in dict.fromkeys(map(feature_name, labels)) if name not in ("tag", tags)]
    if not names:
        return sentences
    as_read = [side.corpus.sentences[side.trees] for side in sides]
    for name in names:
        _require_label(name, dict(zip((side.corpus.name for side in sides), as_read, strict=True)))
    whole = Catalogue.joined(as_read)

    def with_labels(part: Forest, trees: slice) -> Forest:
        own = whole.part(trees)
        kept = slice(None) if len(own.heads) == len(part.heads) else bare_heads(own)[0]
        found = part.tag_labels if {"tag", tags} & {*labels} else Labels.absent(len(part.heads))
        for name in names:
            values = word_feature(own, name)[kept]
            values = Labels(values.codes, tuple(f"{name}={value}" for value in values.names))
            found = joined([found, values], "\t")
        return part.with_columns(**{tags: found})

    return sentences.rewritten(with_labels)


def _require_label(label: str, corpora: Mapping[str, Catalogue]) -> None:
    graphs = {name: Graph(sentences) for name, sentences in corpora.items()}
    for name, sentences in corpora.items():
        column = label if label in COLUMNS else "feats"
        if not (graphs[name].names(label) - {"_"} if label == "form" else sentences.known(column)):
            raise UdshapeError(f"{name} has no {label}, so constructions cannot use it")
    if not any(graph.has(label) for graph in graphs.values()):
        features = (name for graph in graphs.values() for name in graph.feature_names("feats"))
        raise UdshapeError(unknown("label", label, sorted({*_TAG, "lemma", "form", *features})))


def parts_of(label: str) -> tuple[str, dict[str, str]]:
    """Its tag, and its other values, which are "" where the word has none."""
    tag, *others = label.split("\t")
    return tag, {name: value for name, _, value in (each.partition("=") for each in others)}
