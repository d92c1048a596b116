"""spaCy's DocBin, by way of the JSON that spaCy makes of each document."""

from collections.abc import Iterator
from typing import Any

from udshape.errors import UdshapeError, require
from udshape.formats.json_records.reader import rows_of_values
from udshape.formats.opening import Source
from udshape.formats.word_rows import WordRows


def read_docbin(source: Source) -> Iterator[WordRows]:
    """Only spaCy can turn the hashes that it stores back into words."""
    require("spacy", f"Reading {source.name}, a DocBin of spaCy's,")
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    def documents(content: bytes) -> Iterator[tuple[int, Any]]:
        try:
            for document in DocBin().from_bytes(content).get_docs(Vocab()):
                yield 0, document.to_json() | {"_": dict(_user_fields(document.user_data))}
        except Exception as error:  # from zlib, msgpack, NumPy or spaCy itself
            raise UdshapeError(
                f"{source.name} is damaged, or is no DocBin of spaCy's ({error})"
            ) from None

    return rows_of_values(documents(source.whole().read()), source.name)


def _user_fields(data: dict[Any, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        match key:
            case str(name) | ("._.", str(name), None, None):  # the second is doc._.NAME
                yield name, value
