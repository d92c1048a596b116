"""Making a study's corpora with parsers and language models."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike
from udshape.progress import console, track
from udshape.sources import answers
from udshape.sources.api import Api
from udshape.sources.chat_parser import chat_parse
from udshape.sources.parsers import Parse, load_parser
from udshape.sources.parsing import gold_words, parse_answers, parse_text, reparsed
from udshape.sources.replies import ReplyStore
from udshape.sources.settings import ChatParser, Endpoint, RecordedAnswers
from udshape.study.config import Config
from udshape.study.corpus import Corpus, store_corpus
from udshape.study.entries import Generated, Reparsed, Text
from udshape.study.inputs import Inputs
from udshape.trees.forest import Forest


def _api(entry: Reparsed | Generated, config: Config) -> Api:
    assert entry.endpoint
    where = f"corpora[{entry.name}].{'parser' if isinstance(entry, Reparsed) else 'generator'}"
    cap = config.max_requests if config.allow_paid else None
    return Api(entry.endpoint, ReplyStore(Inputs(config).replies), where=where, max_requests=cap)


def _store(output: PathLike, forest: Forest, config: Config, **more: Any) -> None:
    store_corpus(output, forest, seed=config.seed, max_words=config.max_words, **more)


def make_text(
    entry: Text, files: Sequence[PathLike], model: PathLike, output: PathLike, config: Config
) -> None:
    forest = parse_text(files, load_parser(entry.parser.kind, model), entry.encoding)
    _store(output, forest, config, inputs=[*files, model])


def make_reparsed(
    entry: Reparsed,
    gold_path: PathLike,
    model: Sequence[PathLike],
    output: PathLike,
    config: Config,
) -> None:
    """A sentence keeps its gold id, document and side of the split. A chat has no `model`."""
    gold = Corpus.load(gold_path)
    sentences = gold_words(gold.forest, gold.name)
    flaws: list[str] = []
    parses: list[Parse | str]
    if isinstance(entry.parser, ChatParser):
        api, retries = _api(entry, config), entry.parser.retries
        parses = api.map(
            lambda words: chat_parse(api, words, retries, flaws), sentences, entry.name
        )
    else:
        parser = load_parser(entry.parser.kind, model[0])
        parses = [parser.parse(words) for words in track(sentences, entry.name, len(sentences))]
    forest, is_tree = reparsed(gold.forest, parses)
    _store(output, forest, config, inputs=model, ranks=gold.ranks[is_tree], replies=Counter(flaws))


def make_generated(
    entry: Generated, prompts: PathLike, model: PathLike, output: PathLike, config: Config
) -> None:
    source, seed = entry.generator, config.seed
    parser = load_parser(entry.parser.kind, model)  # fail on a bad model before paying
    with ExitStack() as held:
        if isinstance(source, RecordedAnswers):
            replies, markdown = answers.recorded_answers(prompts, seed), True
        elif isinstance(source, Endpoint):
            replies = answers.api_answers(
                _api(entry, config), answers.squad_questions(prompts, seed)
            )
            markdown = source.api == "chat"
        else:
            from udshape.models.gpus import own_device

            replies = answers.transformers_answers(
                source.model_copy(update={"model": Inputs(config).language_model(entry.name)[0]}),
                answers.squad_questions(prompts, seed),
                seed=seed,
                where=f"corpora[{entry.name}].generator",
                device=held.enter_context(own_device()),
            )
            markdown = source.markdown
        wanted = entry.sentences or config.generated_sentences
        forest, counts = parse_answers(
            replies, parser, n_sentences=wanted, markdown=markdown, name=entry.name
        )
    summary = ", ".join(f"{what.replace('_', ' ')} {n:,}" for what, n in counts.items() if n)
    if not len(forest):
        raise UdshapeError(f"{entry.name}: the answers hold no sentences ({summary})")
    console.print(f"{entry.name}: {len(forest):,} of {wanted:,} sentences; {summary}")
    _store(output, forest, config, inputs=[prompts, model], replies=counts)
