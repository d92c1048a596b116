"""What a result was made from, so that it can be repeated."""

from collections.abc import Sequence
from hashlib import sha256 as digest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from udshape import __version__
from udshape.cli.inputs import Reader
from udshape.formats.files import sha256

if TYPE_CHECKING:
    from udshape.analysis.comparing.corpora import Corpora


def record(corpora: "Corpora", reader: Reader, paths: Sequence[str]) -> dict[str, Any]:
    """`inputs` has each file's SHA-256. A pipe cannot be read again, so its trees are hashed."""
    from udshape.formats.conllu.writer import conllu_lines
    from udshape.sources.text_files import input_files

    files = [file for path in paths for file in input_files(path)]
    files += [Path(model) for model in (corpora.options.model, reader.parser_model) if model]
    inputs = {str(file): sha256(file) for file in files if file.is_file() or file.is_dir()}
    for path, forest in reader.piped.items():
        inputs[path] = digest("".join(conllu_lines(forest)).encode()).hexdigest()
    options = corpora.options.model_dump(exclude={"seed", "threads"}) | reader.settings()
    return {
        "version": __version__,
        "seed": corpora.options.seed,
        "options": options,
        "inputs": inputs,
    }
