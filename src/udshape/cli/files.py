"""The commands that have no table: they look into files, or make them."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from udshape.cli.flags import command, metadata_files, read_files
from udshape.corpora.metadata import Metadata
from udshape.corpora.options import MEASURING, METADATA, PARSING, READING, Options
from udshape.corpora.reading import Inputs, encodings_of, named, parser_pool
from udshape.errors import UdshapeError, require, require_counts
from udshape.formats.files import name_of
from udshape.formats.outputs import STANDARD_OUTPUT, check_output
from udshape.formats.reading import chunks_of
from udshape.formats.replacing import kind_of_trees
from udshape.formats.saving import write_corpus, write_pieces
from udshape.formats.word_rows import report_advice
from udshape.progress import log
from udshape.render.text import print_blocks, write_result
from udshape.tasks.inspect import Inspection
from udshape.trees import SYNTAX
from udshape.trees.catalogue import Catalogue
from udshape.trees.documents import catalogued
from udshape.trees.forest import Forest
from udshape.wording import counted


def _checked(output: Path, kind: str, files: list[str], others: Iterable[Any]) -> Path:
    return check_output(output, kind, read_files(files, others) if output.exists() else [])


def _place(output: Path) -> str:
    return "standard output" if output == STANDARD_OUTPUT else name_of(output)


def _say_written(what: str, output: Path) -> None:
    """On standard output, unless the file itself goes there."""
    if str(output).startswith("/dev/"):
        log.info(f"Wrote {what}")
    else:
        write_result(f"Wrote {what}\n")


@command(MEASURING, requests="--request", comments="--comment")
def report(
    files: list[str],
    output: Path = Path("report.html"),
    points: int = 4000,
    comments: list[str] | None = None,
    requests: list[str] | None = None,
    features: str | None = None,
    **options: Any,
) -> None:
    """One offline page: all pairs, their constructions, and sentences to search and draw.

    Args:
        output (FILE): The page to write.
        points: The most sentences to map and to search, up to 50,000.
        comments (KEY): A comment to show with the sentences.
        requests (REQUEST): A request in Grew's syntax, or a feature's name, to count and to list.
        features (NAME): The profile, if it is not universal: english, or a file.
    """
    from udshape.report.writing import write_report

    others = [*options.values(), *metadata_files(files, options.get("metadata"))]
    output = _checked(output, "a report", files, others)
    options |= {"requests": requests or (), "comments": comments or (), "features": features}
    write_report(named(files), output, points=points, **options)
    is_piped = output == STANDARD_OUTPUT
    _say_written("the report to standard output" if is_piped else str(output), output)


@command(READING)
def convert(files: list[str], output: Path, overwrite: bool = False, **options: Any) -> None:
    """Write any treebank, whole, as CoNLL-U or, if the name ends in .parquet, as Parquet.

    Args:
        output (FILE): The file to write, or - for standard output.
        overwrite: Replace the output, even if it is another treebank.
    """
    output = _checked(output, kind_of_trees(output), files, options.values())
    inputs = Inputs(named(files), Options.given(options), columns=None)
    sentences = Catalogue.concatenate(list(inputs.catalogues.values()))
    write_corpus(sentences, output, files, overwrite=overwrite)
    log.info(f"Wrote {counted(len(sentences), 'sentence')} to {_place(output)}")


@command((*PARSING, "encoding", "strict"))
def parse(
    files: list[str],
    output: Path,
    field: list[str] | None = None,
    markdown: bool | None = None,
    lines: bool | None = None,
    retokenize: bool = False,
    cores: int | None = None,
    overwrite: bool = False,
    **options: Any,
) -> None:
    """Parse texts once, and keep the trees.

    It takes plain text, Markdown, records (JSON Lines, JSON, CSV, TSV, Parquet), and treebanks to
    parse again. Each record or file is a document, and a record's other fields become comments.

    Args:
        output (FILE): The CoNLL-U or Parquet file to write, or - for standard output.
        field (NAME): The field or column with a record's text, if it is not `text`.
        markdown: Take only the prose. By default this is done where a file is plainly Markdown.
        lines: Take each line as a sentence. By default this is done where none has a full stop.
        retokenize: Of a treebank, take each sentence's text and let the parser find the words.
        cores: The most cores to use, if not all.
        overwrite: Replace the output, even if it is another treebank.
    """
    from udshape.sources.parsed import parse_in_pieces
    from udshape.sources.text_files import on_disk
    from udshape.sources.texts import Texts

    given = Options.given(options)
    require_counts(cores=1 if cores is None else cores)
    pool = parser_pool(given, cores)
    encodings = encodings_of(given.encoding, files)
    output = _checked(output, kind_of_trees(output), files, [pool.model.location])
    texts = Texts(field or (), markdown=markdown, lines=lines, retokenize=retokenize)
    for path in files:
        with on_disk(path) as file:
            texts.add(file, path, encodings[path])
    if field and not texts.has_records:
        raise UdshapeError(
            f"--field needs records, and no input is JSON or a table with {field[0]!r}"
        )
    documents = Counter[str]()

    def counting(forest: Forest) -> Forest:
        documents.update(forest.documents)
        return forest

    with closing(parse_in_pieces(texts, pool, strict=given.strict)) as pieces:
        write_pieces(map(counting, pieces), output, files, overwrite=overwrite)
    for sentence in texts.rejected:
        log.warning(f"Skipped {sentence}")
    written = f"{counted(documents.total(), 'sentence')} in {counted(len(documents), 'document')}"
    log.info(f"Wrote {written} to {_place(output)}")


@command(("documents", *METADATA, "encoding", "strict", "join_roots"))
def inspect(files: list[str], **options: Any) -> None:
    """Print each corpus's counts, documents, keys to group by, and rejected sentences."""
    given = Options.given(options)
    metadata = Metadata(given, files)
    pieces: dict[str, Iterable[Forest]] = {
        name_of(path): chunks_of([path], encoding, join_roots=given.join_roots, columns=SYNTAX)
        for path, encoding in encodings_of(metadata.encodings_of_corpora, files).items()
    }
    if given.documents or given.metadata:
        read = {name: catalogued(each) for name, each in pieces.items()}
        joined = metadata.joined(read, given.documents)
        pieces = {name: [each.forest] for name, each in joined.items()}
    else:
        metadata.mention_tables()
    for name, chunks in pieces.items():
        found = Inspection.of(chunks)
        print_blocks([name, *(f"  {line}" for line in found.lines())])
        report_advice(name, found.rejected, int(found.trees_by_length.sum()))
        if not found.trees_by_length.any():
            raise UdshapeError(f"No sentences of {name} are trees")
        if given.strict and found.rejected:
            raise UdshapeError(str(found.rejected[0]))


@command(("device", *READING))
def embed(files: list[str], output: Path, model: str = "common", **options: Any) -> None:
    """Write each tree's vector to Parquet, in the order of the input.

    Args:
        output (FILE): The file to write, or - for standard output.
        model (NAME): common, ted, or the path of a checkpoint.
    """
    from udshape.models.model import load_model
    from udshape.tasks.embed import embed_to_file

    given = Options.given(options)
    output = _checked(output, "embeddings", files, [model, given.parser_model])
    corpora = Inputs(named(files), given).streams()
    n_trees = embed_to_file(corpora, load_model(model, device=given.device), output)
    _say_written(f"{n_trees:,} vectors to {_place(output)}", output)


@command(("seed", "device", *READING))
def train(
    files: list[str],
    output: Path,
    epochs: int = 10,
    width: int = 128,
    alpha: float = 0.8,
    train_size: int = 10_000,
    **options: Any,
) -> None:
    """Train an individual model, with one class for each corpus. A broken run resumes.

    Args:
        output (FILE): The checkpoint to write.
        epochs: Passes over the training trees.
        width: The width of a tree's vector, H.
        alpha: The weight of telling the corpora apart.
        train_size: The most trees of each corpus, K.
    """
    require("torch", "Training")
    from udshape.corpora.parser_notice import ON_TRAINING, report_unlike_parsers
    from udshape.models.recipe import Recipe
    from udshape.tasks.train import resume_path_of, train_individual

    given = Options.given(options)
    require_counts(train_size=train_size)
    if output == Path("-"):
        raise UdshapeError("Training resumes from a file beside its output, so -o must name a file")
    for written in (resume_path_of(output), output):
        _checked(written, "a checkpoint", files, [given.parser_model])
    recipe = Recipe.checked(
        {"H": width, "alpha": alpha, "seed": given.seed, "training": {"epochs": epochs}}
    )
    inputs = Inputs(named(files), given)
    report_unlike_parsers(inputs.forests, inputs, given, ON_TRAINING)
    model, held_out = train_individual(inputs.forests, recipe, train_size, output, given.device)
    accuracies = ", ".join(f"{name} {value:.3f}" for name, value in held_out.items())
    write_result(f"Wrote {output} (model {model.hash})\nHeld out: {accuracies}\n")


COMMANDS = {str(each.name): each for each in (report, convert, parse, inspect, embed, train)}
