"""What is known of whole sentences, whether or not their words are in memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from udshape.trees.columns import Column, coded, deferred
from udshape.trees.groups import ALONE, Keys, file_names, folder_names, numbered

Texts = Column[np.ndarray]


@dataclass(frozen=True)
class Rejected:
    """A sentence that is no tree; `line` is its first line."""

    path: str
    line: int
    reason: str
    # If it opens a document, its comments may hold for the sentences that follow.
    document: str = field(default="", compare=False, repr=False)
    comments: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}: {self.reason}"


class Sentences(ABC):
    """A `Forest` or a `Catalogue`. Documents, groups and copies are found alike in both."""

    sentence_columns: Mapping[str, np.ndarray]
    comments: Mapping[str, np.ndarray]
    rejected: list[Rejected]

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, chosen: int | slice | Sequence[int] | np.ndarray) -> Self: ...

    @abstractmethod
    def with_columns(self, **columns: Any) -> Self:
        """A copy in which these columns are replaced or added."""

    @abstractmethod
    def texts(self, name: str) -> Texts:
        """One of the `sentence_columns`, to be read for some sentences at a time."""

    @abstractmethod
    def comment(self, key: str) -> Texts:
        """The same for one of the `comments`."""

    @abstractmethod
    def commented(self, comments: Mapping[str, Texts]) -> Self:
        """A copy in which these comments are replaced or added."""

    @property
    def ids(self) -> np.ndarray:
        return self.sentence_columns["ids"]

    @property
    def words(self) -> np.ndarray:
        """For each tree, its words joined by tabs."""
        return self.sentence_columns["words"]

    @property
    def documents(self) -> np.ndarray:
        return self.sentence_columns["documents"]

    @property
    def paths(self) -> np.ndarray:
        return self.sentence_columns["paths"]

    @property
    def lines(self) -> np.ndarray:
        return self.sentence_columns["lines"]

    @property
    def key_columns(self) -> Keys:
        """What the trees can be grouped by."""
        keys = {"sent_id": self.texts("ids"), "newdoc": deferred(self._marked_documents)}
        keys |= {key: self.comment(key) for key in self.comments}
        if "paragraphs" in self.sentence_columns:
            keys["newpar"] = self.texts("paragraphs")
        keys.setdefault("file", deferred(lambda: compact(file_names(self.paths))))
        keys.setdefault("folder", deferred(lambda: compact(folder_names(self.paths))))
        return Keys(keys, len(self))

    def _marked_documents(self) -> Texts:
        """Those that the file marks or, if it marks none, those that the user named."""
        if "newdocs" in self.sentence_columns and len(self):
            is_alone = self.texts("documents")(slice(1))[0].startswith(ALONE)
            if is_alone or any(self.sentence_columns["newdocs"]):
                return self.texts("newdocs")
        return self.texts("documents")

    def __iter__(self) -> Iterator[Self]:
        return (self[tree] for tree in range(len(self)))


def compact(texts: np.ndarray) -> Texts:
    """A column of few distinct texts, in a byte or a few for each sentence."""
    numbers, distinct = numbered(texts)
    return coded(np.array(distinct, object), numbers.astype(np.min_scalar_type(len(distinct))))
