"""The part of a question that a job can do with one shard of trees: counting in its sentences."""

from typing import Any

import numpy as np

from udshape.formats.files import PathLike
from udshape.formats.reading import chunks_of
from udshape.formats.sentence_counts import write_counts
from udshape.queries.graph import Graph
from udshape.queries.parts import Part, in_parts
from udshape.tasks.counting.features import read_features
from udshape.tasks.counting.measures import Measure
from udshape.tasks.counting.tallies import Question
from udshape.trees.catalogue import Catalogue

COUNTED_OPTIONS = ("features", "request", "whether", "per")


def counted_in_shards(task: str, options: dict[str, Any]) -> list[Question | Measure]:
    """What a task counts as one number a sentence. A key's values are only known in the whole."""
    if task == "profile":
        features = read_features(options.get("features", "universal"))
        return [feature.definition for feature in features.values()]
    if task == "count" and not options.get("key"):
        per = options.get("per", "words")
        return [Question.of([options["request"]], options.get("whether"), per=per)]
    return []


def count_shard(things: list[Question | Measure], shard: PathLike, output: PathLike) -> None:
    sentences = Catalogue.shelved(chunks_of([shard], "utf-8", threads=1), threads=1)
    graph = Graph(sentences)
    counters = {names: count for each in things for names, count in each.by_sentence(graph).items()}

    def of_part(part: Part) -> dict[str, np.ndarray]:
        return {
            name: numbers.astype(np.int64)
            for names, count in counters.items()
            for name, numbers in zip(names, count(part), strict=True)
        }

    write_counts(output, sentences, in_parts(graph, of_part, "Counting"))
