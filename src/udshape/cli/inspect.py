from udshape.cli import options
from udshape.errors import UdshapeError


def inspect(
    files: options.Files,
    documents: options.Documents = None,
    encoding: options.Encoding = "utf-8",
    strict: options.Strict = False,
) -> None:
    """Print each corpus's counts, documents, keys to group by, and rejected sentences."""
    from udshape.analysis.inspection import Inspection
    from udshape.figures.terminal.layout import say
    from udshape.formats.reading import chunks_of, gather

    for path in files:
        chunks = chunks_of([path], encoding)
        found = Inspection.of([gather(chunks, documents)] if documents else chunks)
        say(path, *(f"  {line}" for line in found.lines()))
        if not found.trees_by_length.any():
            raise UdshapeError(f"No sentences of {path} are trees")
        if strict and found.rejected:
            raise UdshapeError(str(found.rejected[0]))
