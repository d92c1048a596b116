"""Trees from a parser: of gold words, of plain text, or of a model's answers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, open_text
from udshape.progress import track
from udshape.sources.answers import Answers
from udshape.sources.parsers import Parse, Parser, one_line
from udshape.sources.prose import is_finished, prose_of
from udshape.trees.forest import MAX_SENTENCE_WORDS, Forest, Rejected, Sentence, why_no_tree

_REPLY_COUNTS = ("answers", "refused", "empty", "cut_off", "cut_off_sentences")


def checked(parse: Parse | str, id_: str, path: str, line: int) -> Sentence | Rejected:
    """A parse as a tree; or else its failure, which may be given as a reason."""
    if isinstance(parse, str):
        return Rejected(path, line, parse)
    if reason := why_no_tree(parse.heads):
        return Rejected(path, line, reason)
    texts = ("\t".join(column) for column in (parse.words, parse.tags, parse.relations))
    words, tags, relations = texts
    return Sentence(parse.heads, id_, words, tags, relations, path, line)


def gold_words(gold: Forest, name: str) -> list[list[str]]:
    if not any(words.strip("_\t") for words in gold.words):
        raise UdshapeError(f"{name} has no words to parse")
    return [words.split("\t") for words in gold.words]


def _parse(parser: Parser, words: Sequence[str]) -> Parse | str:
    too_long = len(words) > MAX_SENTENCE_WORDS
    return f"over the limit of {MAX_SENTENCE_WORDS:,} words" if too_long else parser.parse(words)


def _paragraphs(path: PathLike, encoding: str) -> Iterator[tuple[int, str]]:
    """Each paragraph's first line, and its text. Only a blank line ends a paragraph."""
    held: list[str] = []
    number = 0
    with open_text(path, encoding) as file:
        for number, line in enumerate(file, 1):
            if "\0" in line:
                raise UdshapeError(
                    f"{path}, line {number}: not {encoding.upper()} text. Name its encoding."
                )
            if text := one_line(line):
                held.append(text)
            elif held:
                yield number - len(held), " ".join(held)
                held = []
    if held:
        yield number + 1 - len(held), " ".join(held)


def parse_text(paths: Iterable[PathLike], parser: Parser, encoding: str = "utf-8") -> Forest:
    parsed = []
    for path in paths:
        sentences = [
            (line, words)
            for line, text in _paragraphs(path, encoding)
            for words in parser.split(text)
        ]
        if not sentences:
            raise UdshapeError(f"{path} has no sentences")
        for position, (line, words) in enumerate(
            track(sentences, f"Parsing {path}", len(sentences)), 1
        ):
            parsed.append(checked(_parse(parser, words), str(position), str(path), line))
    return Forest.from_sentences(parsed)


def parse_answers(
    answers: Answers, parser: Parser, *, n_sentences: int, markdown: bool, name: str
) -> tuple[Forest, dict[str, int]]:
    """Parse answers until there are `n_sentences`; count what was left out, and any shortfall."""
    counts = Counter(dict.fromkeys(_REPLY_COUNTS, 0))
    rejected: list[Rejected] = []

    def trees() -> Iterator[Sentence]:
        for id_, reply in answers:
            counts.update(filter(None, ["answers", reply.flaw]))
            if reply.refused:
                continue
            paragraphs, comes_last = re.split(r"\n\s*\n", reply.text), True
            if markdown:
                paragraphs, left_out, comes_last = prose_of(reply.text)
                counts.update(left_out)
            sentences = [words for text in paragraphs for words in parser.split(one_line(text))]
            if (
                reply.cut_off
                and comes_last
                and sentences
                and not is_finished("".join(sentences[-1]))
            ):
                counts["cut_off_sentences"] += 1
                sentences.pop()
            for number, words in enumerate(sentences, 1):
                tree = checked(
                    _parse(parser, words), f"{name}-{id_}-{number}", f"answer {id_}", number
                )
                if isinstance(tree, Rejected):
                    rejected.append(tree)
                else:
                    yield tree

    kept = list(track(islice(trees(), n_sentences), name, n_sentences))
    counts["shortfall"] = n_sentences - len(kept)
    return Forest.from_sentences([*kept, *rejected]), dict(counts)
