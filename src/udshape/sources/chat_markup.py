"""What chat models and their servers put around an answer: reasoning, and control tokens."""

import re

# A tag in backticks is quoted, and ends no reasoning.
_CLOSING = r"(?<!`)</think>"
_REASONING = re.compile(
    rf"""(?<!`)<(think|thinking|reasoning|thought)>.*?</\1>  # a whole block
    | \[THINK\].*?\[/THINK\]
    | \A\s*(<(think|thinking|reasoning|thought)>|\[THINK\]).*  # one that the token limit cut off
    | \A((?!<think>).)*?{_CLOSING}  # one that the chat template opened
    | <\|channel\|>(?!final).*?(<\|(end|call)\|>|\Z)  # gpt-oss's channels, but for the answer""",
    re.DOTALL | re.VERBOSE,
)
_CONTROL = re.compile(
    r"""(?<!`)(?: <\|channel\|>final | <\|(?:im_)?start\|>\s*(?:assistant)?
    | <start_of_turn>(?:model)? | <\|start_header_id\|>\w*
    | <[|\uff5c][\w\u2581]+[|\uff5c]> | </?s>\s*\Z | \A\s*<s> | <(?:eos|bos|pad|end_of_turn)> )""",
    re.VERBOSE,
)
_CODE_BLOCK = re.compile(r"(```.*?```)", re.DOTALL)
_REASONS_FIRST = re.compile(r"(?i)(?<![a-z0-9])(r1|qwq)(?![a-z0-9])|thinking|reasoner")


def without_reasoning(text: str) -> str:
    def quoted(block: re.Match[str]) -> str:
        return block[0].replace("</think>", "`</think>`")

    return _REASONING.sub("", _CODE_BLOCK.sub(quoted, text))


def bare_answer(text: str) -> str:
    return _CONTROL.sub("", without_reasoning(text))


def opens_in_reasoning(text: str = "", model: str = "") -> bool:
    """Whether a reply, or its model's name, shows that the chat template opens `<think>` itself."""
    closes_alone = re.search(_CLOSING, _CODE_BLOCK.sub("", text)) and "<think>" not in text
    return bool(closes_alone or _REASONS_FIRST.search(model))


def is_all_reasoning(cut_off_text: str) -> bool:
    """For a model that `opens_in_reasoning`: the limit came before the answer did."""
    return "</think>" not in cut_off_text
