"""From any nesting of documents, sentences and words to flat records, which are a table's rows."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from udshape.formats.word_tables.column_names import (
    WORD_ROLES,
    fields_of_comments,
    is_about_words,
    roles_of,
)

Record = dict[str, Any]
FAULT = "\0"  # the key under which a broken record has its reason


@lru_cache(1000)
def word_keys(keys: tuple[str, ...]) -> dict[str, str]:
    """For each role that a word's columns have, its key."""
    return {role: keys[place] for role, place in roles_of(keys, WORD_ROLES).items()}


def head_of(value: object) -> Any:
    """A word's head, or a sentence's list of them."""
    return value.get(word_keys(tuple(value)).get("head")) if isinstance(value, dict) else None


def _is_word(value: object) -> bool:
    if not isinstance(value, dict) or isinstance(head_of(value), list | dict):
        return False
    return {"id", "head"} <= word_keys(tuple(value)).keys()


def _is_sentence(value: object) -> bool:
    """A list of words. It may start with a multiword token, which has no head."""
    return isinstance(value, list) and any(map(_is_word, value[:3]))


def _own_fields(value: Record) -> Record:
    """What an object says of all the words in it. spaCy keeps the user's fields under `_`."""
    given = value | (value["_"] if isinstance(value.get("_"), dict) else {})
    return {
        key: cell
        for key, cell in given.items()
        if not isinstance(cell, list | dict) and not is_about_words(key)
    }


class Records:
    """Those of one file. Sentences and documents that only the nesting marks are given numbers."""

    def __init__(self) -> None:
        self._n_sentences = self._n_documents = 0

    def of(self, value: Any, fields: Record, *, is_one_of_many: bool) -> Iterator[Record]:
        """`fields` are those of the objects around `value`."""
        if _is_sentence(value):
            yield from (fields | word for word in self._words(value))
        elif isinstance(value, list):
            if is_one_of_many and value and _is_sentence(value[0]):
                yield from self._stanza({"sentences": value}, fields)
            else:
                for item in value:
                    yield from self.of(item, fields, is_one_of_many=True)
        elif isinstance(value, dict):
            yield from self._of_object(value, fields)

    def _of_object(self, value: Record, fields: Record) -> Iterator[Record]:
        head, tokens, sentences = head_of(value), value.get("tokens"), value.get("sentences")
        if isinstance(head, list) or _is_word(value):
            yield fields | value if fields else value
        elif isinstance(head, dict):  # pandas writes each column as an object, by row name
            columns = {key: cells for key, cells in value.items() if isinstance(cells, dict)}
            rows = [{key: cells.get(row) for key, cells in columns.items()} for row in head]
            yield from self.of(rows, fields, is_one_of_many=False)
        elif _is_sentence(tokens) and ("sents" in value or "ents" in value):
            yield from self._spacy(value, fields)
        elif isinstance(sentences, list) and sentences and _is_sentence(sentences[0]):
            yield from self._stanza(value, fields)
        elif _is_sentence(tokens):
            self._n_sentences += 1
            around = fields | _own_fields(value)
            if not roles_of(list(around), ["sentence"]):
                around["sent_id"] = value.get("id", self._n_sentences)
            yield from (around | word for word in self._words(tokens))
        else:
            for part in value.values():
                if isinstance(part, list | dict):
                    yield from self.of(part, fields | _own_fields(value), is_one_of_many=False)

    def _words(self, sentence: Any) -> Iterator[Record]:
        for word in sentence if isinstance(sentence, list) else [sentence]:
            if not isinstance(word, dict):
                yield {FAULT: f"{str(word)[:30]!r} is no word"}
            elif "orth" in word and all(isinstance(word.get(key), int) for key in ("id", "head")):
                # The training data of spaCy 2 gives the distance to the head.
                yield word | {"head": word["id"] + word["head"]}
            else:
                yield word

    def _document(self, value: Record, fields: Record) -> tuple[Record, Any]:
        """A document's fields, and its name."""
        self._n_documents += 1
        fields = fields | _own_fields(value)
        keys = list(fields)
        if found := roles_of(keys, ["document"]):
            return fields, fields.pop(keys[found["document"]])
        return fields, value.get("id", f"document {self._n_documents}")

    def _stanza(self, value: Record, fields: Record) -> Iterator[Record]:
        fields, name = self._document(value, fields)
        opening = {"doc_id": name}
        comments = value["comments"] if isinstance(value.get("comments"), list) else []
        for place, sentence in enumerate(value["sentences"]):
            self._n_sentences += 1
            own = comments[place] if place < len(comments) else None
            said = fields_of_comments(own if isinstance(own, list) else (), self._n_sentences)
            around = {"sent_id": self._n_sentences} | fields | opening | said
            yield from (around | word for word in self._words(sentence))
            opening = {}

    def _spacy(self, value: Record, fields: Record) -> Iterator[Record]:
        """Words and sentences are spans of the text. Words count from 0 through the document."""
        fields, name = self._document(value, fields)
        try:
            starts = [int(sentence["start"]) for sentence in value["sents"]]
            words = [
                fields
                | token
                | {
                    "doc_id": name,
                    "sent_id": self._n_sentences + bisect_right(starts, int(token["start"])),
                    "form": value["text"][int(token["start"]) : int(token["end"])],
                }
                for token in value["tokens"]
            ]
        except (KeyError, TypeError, ValueError, OverflowError):
            starts = [0]
            fault = "this is not a document as spaCy's to_json writes it"
            words = [{"sent_id": self._n_sentences + 1, FAULT: fault}]
        self._n_sentences += len(starts)
        yield from words
