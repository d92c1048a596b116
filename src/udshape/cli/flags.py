"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Files = Annotated[
    list[str],
    typer.Argument(
        help="One corpus each: a CoNLL-U file, a table, JSON, a folder, an archive, "
        "or - for standard input."
    ),
]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Seed = Annotated[int, typer.Option(help="The seed of every random choice.")]

Encodings = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[CORPUS=]NAME",
        help="The encoding of the input, such as utf-16 or cp1252; UTF-8 unless given. "
        "With CORPUS=, of that one alone. May be repeated.",
    ),
]
JoinRoots = Annotated[
    bool, typer.Option("--join-roots", help="Hang a sentence's further roots on its first.")
]
Strict = Annotated[bool, typer.Option("--strict", help="Fail on a sentence that is no tree.")]
ParserName = Annotated[
    str | None,
    typer.Option(help="udpipe or spacy, for the inputs that hold text. See `udshape parse`."),
]
ParserModel = Annotated[
    str | None, typer.Option(help="The parser's model: a path, or a spaCy name.")
]
Documents = Annotated[
    str | None,
    typer.Option(
        metavar="KEY[=PATTERN]",
        help="The comment that names each sentence's document, in place of # newdoc. "
        "With `none`, each sentence is a unit.",
    ),
]
By = Annotated[
    str | None,
    typer.Option(
        metavar="KEY[=PATTERN]",
        help="Make a corpus of each value of this comment, or of what the pattern matches in it.",
    ),
]
Against = Annotated[
    str | None, typer.Option(help="The name of the reference, such as a group; else the first.")
]

Metric = Annotated[
    str,
    typer.Option(
        help="Of shape: embedding, ted, ted-embedding, kernel or pq-gram. "
        "With labels: constructions, ted-relations or ted-tags."
    ),
]
Lengths = Annotated[
    str, typer.Option(help="The length control: all, matched, or a window such as 10-20.")
]
DropPunctuation = Annotated[bool, typer.Option("--drop-punctuation", help="Leave out punctuation.")]
SampleSize = Annotated[
    int, typer.Option(help="The most trees in a sample; small files give fewer.")
]
Checkpoint = Annotated[
    str | None, typer.Option(help="A checkpoint to embed with, in place of the package's.")
]
ModelName = Annotated[str, typer.Option(help="common, ted, or the path of a checkpoint.")]
Device = Annotated[
    str, typer.Option(help="Where the model runs: auto (a usable GPU if any), cpu, gpu or cuda:N.")
]
