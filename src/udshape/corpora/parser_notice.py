"""What it does to a result that its corpora were not parsed alike, and how to mend that."""

from collections.abc import Mapping

from udshape.corpora.options import Options
from udshape.corpora.reading import Inputs
from udshape.progress import log
from udshape.sources.parser_records import KEY, TREEBANK, Origins, ParserRecord
from udshape.trees.columns import slices
from udshape.trees.groups import numbered
from udshape.trees.sentences import Sentences
from udshape.wording import listed

ON_TESTS = (
    "a difference may come from the parsing and not from the texts. "
    "Intervals and p-values do not allow for that."
)
ON_NEIGHBORS = "sentences that are built alike may get different trees, and be missed."
ON_TRAINING = "the model may learn to tell the parsing apart, and not the texts."

_PARSERS = {"udpipe": "UDPipe", "spacy": "spaCy"}
_MOST_PARSERS = 6


def report_unlike_parsers(
    forests: Mapping[str, Sentences], inputs: Inputs, options: Options, effect: str = ON_TESTS
) -> None:
    origins = {name: origins_of(forest) for name, forest in forests.items() if len(forest)}
    if _are_alike(origins):
        return
    first, *others = forests.values()
    if others and all(_have_same_words(first, other) for other in others):
        same = "They have the same sentences, so all that differs is annotation, not language."
        log.warning(f"{_described(origins)} {same}")
        return
    from udshape.corpora.parser_remedy import remedy

    advice = remedy(origins, forests, inputs, options)
    log.warning(f"{_described(origins)} {_cause(origins)}, so {effect} {advice}".strip())


def report_parse_among_treebanks(origins: Origins) -> None:
    """Each language has its own model, so only a parse beside a treebank is news."""
    if len({own == [TREEBANK] for own in origins.values()}) > 1:
        log.warning(f"{_described(origins)} {_cause(origins)}, so {ON_TESTS}")


def report_parse_in_atlas(name: str, forest: Sentences) -> None:
    if (records := origins_of(forest)) != [TREEBANK]:
        log.warning(
            f"{_described({name: records})} The atlas holds treebanks. A parser makes any text "
            "look like the treebank that it learned from, and its errors can pass for oddities."
        )


def origins_of(forest: Sentences) -> list[ParserRecord]:
    """UDPipe's own comment `udpipe_model` tells nothing: treebanks keep it after correction."""
    comments = numbered(forest.comments[KEY])[1] if KEY in forest.comments else [""]
    return list(map(ParserRecord.read, comments))


def _are_alike(origins: Origins) -> bool:
    return len({record.identity for own in origins.values() for record in own}) < 2


def _have_same_words(a: Sentences, b: Sentences) -> bool:
    return len(a) == len(b) and all(
        (a.texts("words")(rows) == b.texts("words")(rows)).all() for rows in slices(len(a))
    )


def _described(origins: Origins) -> str:
    corpora: dict[ParserRecord, list[str]] = {}
    for name, own in origins.items():
        for record in own:
            corpora.setdefault(record, []).append(name if len(own) == 1 else f"part of {name}")
    models = [(record.model, record.words_given) for record in corpora]
    sentences = []
    for record, names in corpora.items():
        if record == TREEBANK:
            sentences.append(f"No parser is on record for {listed(names)}, as in a treebank.")
            continue
        model = record.model
        if models.count((record.model, record.words_given)) > 1 and record.sha256:
            model += f", hash {record.sha256}"
        parser = _PARSERS.get(record.kind, record.kind) + (f" ({model})" if model else "")
        words = ", keeping a treebank's division into words" if record.words_given else ""
        sentences.append(f"{parser} parsed {listed(names)}{words}.")
    return " ".join(sentences[:_MOST_PARSERS])


def _cause(origins: Origins) -> str:
    records = [record for own in origins.values() for record in own]
    if TREEBANK in records:
        return "A parser makes errors, misses rare constructions and may divide words otherwise"
    if len({record.identity[:2] for record in records}) > 1:
        return "Each model has its own errors and conventions"
    return "A parser may divide a text into other words than a treebank does"
