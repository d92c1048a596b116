"""What a parser gets at a time: a paragraph to cut into sentences, or one sentence."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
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
from udshape.sources.parsers import Token
from udshape.trees.forest import Forest


class Passage(NamedTuple):
    line: int
    text: str
    is_sentence: bool = False
    may_be_cut_off: bool = False  # it ends an answer that reached the token limit
    # A treebank's sentence keeps these.
    tokens: tuple[Token, ...] = ()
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


def tree_passages(forest: Forest) -> list[Passage]:
    forms = forest.forms.renamed(lambda form: fit_for_conllu(form) or "_").to_list()
    spelt, lengths = forest.column("multiword_form").to_list(), forest.token_lengths.tolist()
    passages = []
    for tree, (start, end) in enumerate(pairwise(forest.offsets.tolist())):
        comments = {k: v[tree] for k, v in forest.comments.items() if not k.startswith("newpar")}
        text = fit_for_conllu(comments.pop("text", ""))
        tokens = [
            Token(fit_for_conllu(spelt[n]) or forms[n], tuple(forms[n : n + lengths[n]]), True)
            for n in range(start, end)
            if lengths[n]
        ]
        line, id_ = int(forest.lines[tree]), forest.ids[tree]
        passages.append(Passage(line, text, True, False, _spaced(tokens, text), id_, comments))
    return passages


def _spaced(tokens: list[Token], text: str) -> tuple[Token, ...]:
    """With the spaces that they have in `text`; if it spells them otherwise, with all."""
    spaced, end = [], 0
    for token in tokens:
        if not text.startswith(token.text, end):
            return tuple(tokens)
        end += len(token.text)
        spaced.append(token._replace(space_after=text.startswith(" ", end)))
        end += spaced[-1].space_after
    return tuple(spaced)
