"""Trees as CoNLL-U."""

from collections.abc import Iterator

from udshape.formats.files import PathLike
from udshape.formats.writing import atomic
from udshape.trees.forest import Forest


def write_conllu(path: PathLike, forest: Forest, note: str | None = None) -> None:
    """Write all that a forest holds; `note` becomes a comment on the first sentence."""
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        if note:
            file.write(f"# note = {note}\n")
        file.writelines(conllu_lines(forest))


def conllu_lines(forest: Forest) -> Iterator[str]:
    document = ""
    for tree, heads in enumerate(forest.to_lists()):
        if forest.documents[tree] != document:
            document = forest.documents[tree]
            yield f"# newdoc id = {document}\n" if document else "# newdoc\n"
        yield f"# sent_id = {forest.ids[tree]}\n"
        for key, values in forest.comments.items():
            if values[tree]:
                yield f"# {key} = {values[tree]}\n"
        words, tags, relations = (
            [cell or "_" for cell in column[tree].split("\t")] if column[tree] else "_" * len(heads)
            for column in (forest.words, forest.tags, forest.relations)
        )
        for i, head in enumerate(heads):
            yield f"{i + 1}\t{words[i]}\t_\t{tags[i]}\t_\t_\t{head}\t{relations[i]}\t_\t_\n"
        yield "\n"
