"""Valid files of every format, with something cut or changed."""

import json
from functools import cache

from hypothesis import strategies as st
from other_formats import TREEBANK, WRITERS, sentences_of, written

from udshape import UdshapeError, read_trees
from udshape.formats.reading import holds_trees
from udshape.trees.heads import why_no_tree

SENTENCES = sentences_of(TREEBANK)
SLIPS = [b"", b"\n", b"\r", b"\t", b",", b'"', b"\\", b"\0", b"\xff", b"0", b"-", b"[", b"}", b"#"]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "1", "a\tb"]),
    lambda parts: (
        st.lists(parts, max_size=2)
        | st.dictionaries(st.sampled_from(["id", "head", "tokens", "sents"]), parts, max_size=2)
    ),
    max_leaves=4,
)


@cache
def sample(name):
    return written(name, SENTENCES)


@st.composite
def changed_bytes(draw, content):
    for _ in range(draw(st.integers(1, 3))):
        place = draw(st.sampled_from(range(len(content) + 1)))
        n_lost = draw(st.sampled_from([0, 1, 2, 9, 80, len(content)]))
        inserted = draw(st.sampled_from(SLIPS) | st.binary(max_size=3))
        content = content[:place] + inserted + content[place + n_lost :]
    return content


@st.composite
def changed_value(draw, name):
    """Still JSON, with any value in the place of one that was there."""
    texts = sample(name).splitlines() if name.endswith("jsonl") else [sample(name)]
    part = values = [json.loads(text) for text in texts]
    while True:
        key = draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        has_parts = part[key] and isinstance(part[key], list | dict)
        if not has_parts or draw(st.integers(0, 4)) == 4:
            break
        part = part[key]
    part[key] = draw(JSON)
    return "\n".join(map(json.dumps, values)).encode()


@st.composite
def damaged_files(draw):
    name = draw(st.sampled_from(list(WRITERS)))
    if ".json" in name and draw(st.booleans()):
        return name, draw(changed_value(name))
    return name, draw(changed_bytes(sample(name)))


def assert_trees_or_clear_error(folder, name, content):
    (folder / name).write_bytes(content)
    try:
        holds_trees(folder / name)
        forest = read_trees(folder / name)
    except UdshapeError as error:
        assert name in str(error)
        return
    assert not any(map(why_no_tree, forest.to_lists()))
    for column in (forest.words, forest.tags, forest.relations):
        for cells, length in zip(column, forest.lengths, strict=True):
            assert not cells or cells.count("\t") + 1 == length
    assert all(sentence.reason and sentence.line for sentence in forest.rejected)
