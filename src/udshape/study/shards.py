"""Corpora that are made in shards, each by a job of its own, and then joined.

The shards follow from the config alone, so a corpus does not depend on the number of cores.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from udshape.errors import require
from udshape.formats.files import PathLike
from udshape.formats.parquet import read_notes, read_ranks, write_trees
from udshape.formats.reading import chunks_of
from udshape.progress import console, track
from udshape.sources.answers import Questions, squad_questions
from udshape.sources.parsers import Parser, load_parser
from udshape.sources.parsing import gold_words, parse_answers, reparsed
from udshape.sources.replies import Reply
from udshape.sources.source_settings import TransformersModel
from udshape.study.config import Config
from udshape.study.corpus import Corpus, store_corpus
from udshape.study.entries import Generated, Reparsed
from udshape.study.outside_inputs import Inputs
from udshape.study.parser_corpora import store_generated
from udshape.trees.forest import Forest

_FEWEST_TO_REPARSE = 500  # in one shard: fewer take less time than loading the parser
_TOKENS_PER_SENTENCE = 20  # a guess, for the first batch alone
_SPARE_ANSWERS = 1.1  # a batch of a few more would cost far more than these do


def reparse_shard(
    entry: Reparsed,
    shard: int,
    n_shards: int,
    gold_path: PathLike,
    model: PathLike,
    output: PathLike,
) -> None:
    """A run of the gold sentences. Each keeps its id, document and side of the split."""
    gold = Corpus.load(gold_path)
    size = max(math.ceil(len(gold.forest) / n_shards), _FEWEST_TO_REPARSE)
    part = slice(shard * size, (shard + 1) * size)
    parses = []
    if sentences := gold_words(gold.forest, gold.name)[part]:
        parser = load_parser(entry.parser.kind, model)
        title = f"{entry.name}, shard {shard}"
        parses = [parser.parse(words) for words in track(sentences, title, len(sentences))]
    forest, is_tree = reparsed(gold.forest[part], parses)
    write_trees(output, forest, ranks=gold.ranks[part][is_tree])


def generate_shard(
    entry: Generated,
    shard: int,
    squad: PathLike,
    model: PathLike,
    output: PathLike,
    config: Config,
) -> None:
    """An equal share of the sentences, from questions that no other shard takes."""
    where = f"corpora[{entry.name}].generator"
    require("transformers", where)
    from udshape.models.gpus import own_device
    from udshape.sources.local_model import LocalModel

    assert isinstance(entry.generator, TransformersModel)
    folder = Inputs(config).language_model(entry.name)[0]
    settings = entry.generator.model_copy(update={"model": folder})
    n_shards = config.n_shards(entry.name)
    questions = squad_questions(squad, config.seed)[shard::n_shards]
    wanted = len(range(shard, entry.sentences or config.generated_sentences, n_shards))
    parser = load_parser(entry.parser.kind, model)
    with own_device(config.device) as device:
        local = LocalModel(settings, seed=config.seed, where=where, device=device)
        forest, counts = sentences_from(
            local.answer, questions, wanted, parser, settings, entry.name
        )
    write_trees(output, forest, notes={"replies": counts})


def sentences_from(
    answer: Callable[[Questions], list[tuple[str, Reply]]],
    questions: Questions,
    wanted: int,
    parser: Parser,
    settings: TransformersModel,
    name: str,
) -> tuple[Forest, dict[str, int]]:
    """Answer in batches until there are `wanted` sentences. The last batch is cut to the need."""
    forests, counts = [Forest.from_heads([])], Counter[str]()
    n_asked = n_made = 0
    while n_made < wanted and n_asked < len(questions):
        per_answer = n_made / n_asked if n_made else settings.max_new_tokens / _TOKENS_PER_SENTENCE
        size = min(settings.batch_size, math.ceil(_SPARE_ANSWERS * (wanted - n_made) / per_answer))
        answers = iter(answer(questions[n_asked : n_asked + size]))
        forest, found = parse_answers(
            answers, parser, n_sentences=wanted - n_made, markdown=settings.markdown, name=name
        )
        forests.append(forest)
        counts.update(found)
        n_asked, n_made = n_asked + size, n_made + len(forest)
        console.print(f"{name}: {n_made:,} of this shard's {wanted:,} sentences")
    return Forest.concatenate(forests), {**counts, "shortfall": wanted - n_made}


def join_shards(
    name: str,
    shards: Sequence[PathLike],
    inputs: Sequence[PathLike],
    output: PathLike,
    config: Config,
) -> None:
    """`inputs` are the outside files whose hashes go on record."""
    entry = config.entries[name]
    # Not `read_trees`, which refuses a file without trees.
    forest = Forest.concatenate(list(chunks_of(shards, "utf-8")))
    if isinstance(entry, Generated):
        counts = Counter[str]()
        for path in shards:
            counts.update(read_notes(path)["replies"])
        store_generated(entry, forest, dict(counts), inputs, output, config)
    else:
        ranks = np.concatenate(list(map(read_ranks, shards)))
        storing = {"seed": config.seed, "max_words": config.max_words}
        store_corpus(output, forest, inputs=inputs, ranks=ranks, replies={}, **storing)
