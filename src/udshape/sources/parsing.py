"""Trees from a parser: of gold words, of plain text, or of a model's answers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike
from udshape.formats.word_rows import Sentence, pack_sentences
from udshape.progress import track
from udshape.sources.answers import Answers
from udshape.sources.markdown import is_finished, prose_of
from udshape.sources.paragraphs import paragraphs, pieces, text_lines
from udshape.sources.parsers import Parse, Parser, one_line
from udshape.trees.forest import Forest, has_words
from udshape.trees.heads import MAX_SENTENCE_WORDS, TOO_LONG, why_no_tree

_REPLY_COUNTS = ("answers", "refused", "empty", "cut_off", "cut_off_sentences")


def _sentence(parse: Parse | str, id_: str, path: str, line: int, document: str) -> Sentence:
    """A parse, or the reason that there is none, with the place that it came from."""
    if isinstance(parse, str):
        return Sentence([], id_, path=path, line=line, document=document, fault=parse)
    return Sentence(
        parse.heads, id_, parse.words, parse.tags, parse.relations, path, line, document
    )


def gold_words(gold: Forest, name: str) -> list[list[str]]:
    if not any(map(has_words, gold.words)):
        raise UdshapeError(f"{name} has no words to parse")
    return [words.split("\t") for words in gold.words]


def reparsed(gold: Forest, parses: Sequence[Parse | str]) -> tuple[Forest, np.ndarray]:
    """The parses with all that `gold` knows of their sentences, and which of them are trees."""
    places = gold.ids, gold.paths, gold.lines.tolist(), gold.documents
    sentences = list(map(_sentence, parses, *places))
    is_tree = np.array([not why_no_tree(sentence.heads) for sentence in sentences], bool)
    return pack_sentences(sentences, gold.comments), is_tree


def _parse(parser: Parser, words: Sequence[str]) -> Parse | str:
    return TOO_LONG if len(words) > MAX_SENTENCE_WORDS else parser.parse(words)


def parse_text(paths: Iterable[PathLike], parser: Parser, encoding: str = "utf-8") -> Forest:
    parsed = []
    for path in paths:
        sentences = [
            (line, words)
            for line, block in paragraphs(text_lines(path, encoding))
            for text in pieces(" ".join(block))
            for words in parser.split(text)
        ]
        if not sentences:
            raise UdshapeError(f"{path} has no sentences")
        for position, (line, words) in enumerate(
            track(sentences, f"Parsing {path}", len(sentences)), 1
        ):
            parsed.append(_sentence(_parse(parser, words), str(position), str(path), line, ""))
    return pack_sentences(parsed)


def parse_answers(
    answers: Answers, parser: Parser, *, n_sentences: int, markdown: bool, name: str
) -> tuple[Forest, dict[str, int]]:
    """Parse answers until there are `n_sentences`; count what was left out, and any shortfall."""
    counts = Counter(dict.fromkeys(_REPLY_COUNTS, 0))
    rejected: list[Sentence] = []

    def trees() -> Iterator[Sentence]:
        seen = Counter[str]()
        for id_, reply in answers:
            # Recorded answers to one prompt may share its id, and each is a document.
            seen[id_] += 1
            document = f"{name}-{id_}" if seen[id_] == 1 else f"{name}-{id_} ({seen[id_]})"
            counts.update(filter(None, ["answers", reply.flaw]))
            if reply.refused:
                continue
            prose, comes_last = re.split(r"\n\s*\n", reply.answer), True
            if markdown:
                prose, left_out, comes_last = prose_of(reply.answer)
                counts.update(left_out)
            sentences = [words for text in prose for words in parser.split(one_line(text))]
            cut_in_prose = reply.cut_off and comes_last and sentences
            if cut_in_prose and not is_finished("".join(sentences[-1])):
                counts["cut_off_sentences"] += 1
                sentences.pop()
            for number, words in enumerate(sentences, 1):
                parse, sentence_id = _parse(parser, words), f"{name}-{id_}-{number}"
                tree = _sentence(parse, sentence_id, f"answer {id_}", number, document)
                if why_no_tree(tree.heads):
                    rejected.append(tree)
                else:
                    yield tree

    kept = list(track(islice(trees(), n_sentences), name, n_sentences))
    counts["shortfall"] = n_sentences - len(kept)
    return pack_sentences([*kept, *rejected]), dict(counts)
