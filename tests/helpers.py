"""What many tests share."""

import http.server
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st
from sentences import Sentence, pack_sentences

from udshape import Forest
from udshape.models.recipe import Layers, Recipe, Training
from udshape.study.tree_corpora import shipped_grammar

ROOT = Path(__file__).parents[1]
STORIES, RECIPES = (ROOT / f"examples/{name}.conllu" for name in ("stories", "recipes"))
SHARED = ROOT.parent / "shared/data"
needs_treebanks = pytest.mark.skipif(
    not SHARED.exists(), reason="needs real treebanks in ../shared"
)

TINY = Recipe(
    H=16, layers=Layers(feedforward_width=32), training=Training(epochs=3, learning_rate=0.01)
)


@st.composite
def trees(draw, max_words=10):
    """Any tree, projective or not, as its heads."""
    order = draw(st.permutations(range(1, draw(st.integers(1, max_words)) + 1)))
    heads = {word: order[draw(st.integers(0, i - 1))] if i else 0 for i, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]


def forests(max_words=10, max_trees=4):
    return st.lists(trees(max_words), min_size=1, max_size=max_trees).map(Forest.from_heads)


def nested(heads, word=None):
    """A tree as (label, children), built without the library."""
    word = word or heads.index(0) + 1
    head = heads[word - 1]
    label = "root" if not head else "before" if word < head else "after"
    return label, tuple(nested(heads, i) for i, h in enumerate(heads, 1) if h == word)


def contents(forest):
    """All that a forest holds, in a form that compares."""
    columns = ("ids", "words", "tags", "relations", "documents", "paths", "lines")
    found = {name: list(getattr(forest, name)) for name in columns}
    found |= {f"# {key}": list(values) for key, values in forest.comments.items() if any(values)}
    return found | {"heads": forest.to_lists(), "rejected": forest.rejected}


def synthetic(language, n_trees, seed=0, max_words=30):
    rng, name = np.random.default_rng(seed), f"{language}{seed}"
    return shipped_grammar(language).sample(n_trees, rng, name=name, max_words=max_words)[0]


def labelled(language, n_trees, seed=0, max_words=12, per_document=0):
    """Synthetic trees with words of their own, tags, and relations named after the tags."""
    forest, rng = synthetic(language, n_trees, seed, max_words), np.random.default_rng(seed)
    sentences = []
    for tree, heads in enumerate(forest.to_lists()):
        tags = forest.words[tree].split("\t")
        words = [f"w{number}" for number in rng.integers(10**6, size=len(tags))]
        relations = [
            f"r{tag.lower()}" if head else "root" for tag, head in zip(tags, heads, strict=True)
        ]
        document = f"d{tree // per_document}" if per_document else ""
        sentences.append(
            Sentence(heads, f"s{tree}", words, tags, relations, "x", tree + 1, document)
        )
    return pack_sentences(sentences)


def conllu(*sentences):
    """CoNLL-U text from lists of heads."""
    return "".join(
        "".join(f"{i}\tw{i}\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for i, head in enumerate(heads, 1))
        + "\n"
        for heads in sentences
    )


def udshape_command(*arguments):
    return [sys.executable, "-m", "udshape", *map(str, arguments)]


def run(*arguments, check=True, env=None, **options):
    """Run `udshape` as a user would."""
    env = {**os.environ, **(env or {})}
    done = subprocess.run(
        udshape_command(*arguments), capture_output=True, text=True, env=env, **options
    )
    assert not check or done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done


@contextmanager
def serving(answer):
    """A server on loopback, whose `answer(handler)` gives (status, headers, body)."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = answer(self)
            try:
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)
            except ConnectionError:  # the client timed out, or was killed
                pass

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
