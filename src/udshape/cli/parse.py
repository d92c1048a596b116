from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from udshape.cli import flags
from udshape.cli.inputs import encodings_of
from udshape.cli.outputs import check_output
from udshape.errors import UdshapeError
from udshape.progress import console
from udshape.wording import counted

# Files with these endings would be read back as something other than CoNLL-U.
_OTHER_FORMATS = (".parquet", ".csv", ".json", ".jsonl", ".zip", ".tar", ".tgz")


def parse(
    files: Annotated[
        list[str],
        typer.Argument(
            help="Plain text, Markdown, records (JSON Lines, JSON, CSV, TSV, Parquet), treebanks "
            "to parse again, folders of these, or - for standard input."
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The CoNLL-U file to write, or - for standard output."),
    ],
    parser: Annotated[
        str | None, typer.Option(help="udpipe or spacy. The model tells which, if one is named.")
    ] = None,
    parser_model: flags.ParserModel = None,
    field: Annotated[
        str | None,
        typer.Option(help="The field or column of each record that is its text, if not `text`."),
    ] = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Take only the prose, as in files named .md.")
    ] = False,
    lines: Annotated[bool, typer.Option("--lines", help="Each line is one sentence.")] = False,
    cores: Annotated[int | None, typer.Option(min=1, help="The most to use, if not all.")] = None,
    encoding: flags.Encodings = None,
    strict: flags.Strict = False,
) -> None:
    """Parse texts once, and keep the trees as CoNLL-U.

    Each record or file is a document, and a record's other fields become comments for --by.
    """
    if not parser and not parser_model:
        raise UdshapeError("Name a parser: --parser udpipe --parser-model FILE, or --parser spacy")
    encodings = encodings_of(encoding, files)
    if output.suffix.lower() in _OTHER_FORMATS:
        raise UdshapeError(f"{output}: parse writes CoNLL-U, so end the name in .conllu")
    output = Path("/dev/stdout") if output == Path("-") else output
    check_output(output, files, parser_model)
    from udshape.sources.parsed import parsed_sentences, write_parsed
    from udshape.sources.parser_pool import ParserPool
    from udshape.sources.text_files import on_disk
    from udshape.sources.texts import Texts

    texts = Texts(field, markdown=markdown, lines=lines)
    for path in files:
        with on_disk(path) as file:
            texts.add(file, path, encodings[path])
    if field and not texts.has_records:
        raise UdshapeError(f"--field needs records, and no input is JSON or a table with {field!r}")
    pool = ParserPool(parser, parser_model, cores)
    with closing(parsed_sentences(texts, pool, strict=strict)) as parsed:
        n_trees, n_documents = write_parsed(output, parsed)
    for sentence in texts.rejected:
        console.print(f"Skipped {sentence}")
    console.print(
        f"Wrote {counted(n_trees, 'sentence')} in {counted(n_documents, 'document')} to {output}"
    )
