"""What a parser gets at a time: a paragraph to cut into sentences, or one sentence."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from udshape.sources.chat_markup import bare_answer, without_reasoning
from udshape.sources.markdown import prose_of
from udshape.sources.paragraphs import (
    as_it_shows,
    fit_for_conllu,
    paragraphs,
    pieces,
    with_dashes_for_bullets,
)
from udshape.trees.forest import Forest


class Passage(NamedTuple):
    line: int
    text: str
    is_sentence: bool = False
    may_be_cut_off: bool = False  # it ends an answer that reached the token limit
    # A treebank's sentence keeps these.
    words: tuple[str, ...] = ()
    id: str = ""
    comments: Mapping[str, str] = {}


def text_passages(
    text: str, *, markdown: bool, lines: bool, cut_off: bool = False
) -> tuple[list[Passage], Counter[str]]:
    """With `lines`, each line is a sentence. Also counts what Markdown holds besides prose."""
    answer, left_out = bare_answer(text), Counter[str]()
    if without_reasoning(text).replace("`", "") != text.replace("`", ""):
        left_out["reasoning_blocks"] += 1
    answer = as_it_shows(answer, line_break="\n" if lines else " ")
    if markdown:
        prose = prose_of(with_dashes_for_bullets(answer), keep_lines=lines)
        blocks = [(first, paragraph.split("\n")) for first, paragraph in prose.paragraphs]
        left_out, cut_off = prose.left_out + left_out, cut_off and prose.comes_last
    else:
        blocks = list(paragraphs(answer.split("\n")))
    if lines:
        passages = [
            Passage(number, fit_for_conllu(line), is_sentence=True)
            for first, block in blocks
            for number, line in enumerate(block, first)
        ]
    else:
        passages = [
            Passage(first, piece)
            for first, block in blocks
            for piece in pieces(fit_for_conllu(" ".join(block)))
        ]
    passages = [passage for passage in passages if passage.text]
    if cut_off and passages:
        passages[-1] = passages[-1]._replace(may_be_cut_off=True)
    return passages, left_out


def tree_passage(forest: Forest, tree: int) -> Passage:
    comments = {key: values[tree] for key, values in forest.comments.items()}
    words = forest.words[tree].split("\t") if forest.words[tree] else "_" * forest.lengths[tree]
    return Passage(
        int(forest.lines[tree]),
        fit_for_conllu(comments.pop("text", "")),
        is_sentence=True,
        words=tuple(fit_for_conllu(word) or "_" for word in words),
        id=forest.ids[tree],
        comments={key: value for key, value in comments.items() if not key.startswith("newpar")},
    )
