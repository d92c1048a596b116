"""The config of a study that answers a user's own questions. docs/configuration.md has each key."""

from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveFloat, model_validator

from udshape.corpora.options import Several
from udshape.errors import unknown
from udshape.study.config import Places, require_unique
from udshape.study.entries import AnyEntry, Files, Name, Text

_OF_TEXT = {"language", "any_language", "parser", "field", "markdown", "lines"}
_OF_THE_PAPER = {"block", "stands_for", "in_table2", "comments"}


def asks_questions(given: dict[str, Any]) -> bool:
    """A misspelt key counts too, so that the error names the right spelling."""
    return bool(get_close_matches("questions", [str(key).lower() for key in given], cutoff=0.8))


class OwnText(Text):
    """With the options of `udshape parse`."""

    field: Several = Field(default_factory=list)
    markdown: bool | None = None
    lines: bool | None = None


def _with_kind(given: Any) -> Any:
    """An entry that says how it is parsed is text."""
    if not isinstance(given, dict):
        raise ValueError("a corpus needs a name and paths, as in {name: News, paths: news/}")
    for key in given.keys() & _OF_THE_PAPER:
        raise ValueError(f"`{key}` has no effect on questions, which use each corpus whole")
    return {"kind": "text" if given.keys() & _OF_TEXT else "files", **given}


OwnCorpus = Annotated[Files | OwnText, Field(discriminator="kind"), BeforeValidator(_with_kind)]


class QuestionEntry(BaseModel):
    """Its further keys are options of the task, and are checked against that."""

    model_config = ConfigDict(extra="allow", frozen=True, coerce_numbers_to_str=True)

    name: Name
    task: str
    corpora: Annotated[Several, Field(min_length=1)] | None = None


class QuestionConfig(Places):
    corpora: list[OwnCorpus] = Field(min_length=1)
    extra_corpora: list[OwnCorpus] = Field(default_factory=list)
    metadata: Several | None = None
    metadata_id: Several | None = None
    questions: list[QuestionEntry] = Field(min_length=1)
    megabytes_per_shard: PositiveFloat = 2
    megabytes_per_tree_shard: PositiveFloat = 500

    @cached_property
    def own(self) -> dict[str, Files | OwnText]:
        return {entry.name: entry for entry in (*self.corpora, *self.extra_corpora)}

    @cached_property
    def listed(self) -> list[AnyEntry]:
        return [*self.corpora, *self.extra_corpora]

    @model_validator(mode="after")
    def _names_are_unique_and_known(self) -> Self:
        require_unique("corpora", (entry.name for entry in self.listed))
        require_unique("questions", (question.name for question in self.questions))
        for question in self.questions:
            key = f"questions[{question.name}].corpora"
            require_unique(key, question.corpora or ())
            for name in question.corpora or ():
                if name not in self.own:
                    raise ValueError(f"{key}: {unknown('corpus', name, self.own)}")
        return self
