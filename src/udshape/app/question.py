"""A question from the page: the task's call, and the command and Python that repeat it."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from udshape.app.examples import ready_requests
from udshape.app.served import Served
from udshape.corpora.reading import named
from udshape.errors import UdshapeError
from udshape.settings import Settings
from udshape.trees.groups import short_names

_GROUPING = ("by", "merge", "against", "where", "documents", "pair_by")
_ADJUSTING = ("control", "trend")
# For each kind of question: its task, its own arguments, and the options of its design.
KINDS = {
    "count": ("count", ("request", "whether", "key", "per"), (*_GROUPING, *_ADJUSTING)),
    "variation": ("variation", ("request", "whether", "predictors", "group"), _GROUPING),
    "collocations": ("collocations", ("request", "whether", "key"), _GROUPING),
    "sketch": ("collocations", ("lemma",), _GROUPING),
    "profile": ("profile", (), (*_GROUPING, *_ADJUSTING)),
}
_NEEDED = {
    "request": "Write a request, or start from an example.",
    "whether": "Say which of the two forms counts as yes, such as O << V.",
    "predictors": "Choose what may favour one of the forms, such as O.upos.",
    "key": "Choose which word's values to list, such as O.lemma.",
    "lemma": "Write the lemma of a word.",
}
_NEEDS = {
    "count": ("request",),
    "variation": ("request", "whether", "predictors"),
    "collocations": ("request", "key"),
    "sketch": ("lemma",),
}
_FLAGS = {"predictors": "--predictor"}


class FieldError(UdshapeError):
    """The page shows it beside that field of the form."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def _typed(text: str) -> str:
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f]", text):
        raise ValueError("it holds a control character, which no command could repeat")
    return text.strip()


Text = Annotated[str, Field(max_length=20_000), AfterValidator(_typed)]
Texts = Annotated[list[Text], Field(max_length=2000)]


class Question(Settings):
    """No field is a path, or an option of reading. A blank one is not given."""

    kind: Literal["count", "variation", "collocations", "sketch", "profile"] = "count"
    request: Text = ""
    whether: Text = ""
    key: Text = ""
    per: Text = ""
    predictors: Text = ""
    group: Text = ""
    lemma: Text = ""
    corpora: Texts = Field(default_factory=list)
    by: Text = ""
    merge: Texts = Field(default_factory=list)
    against: Text = ""
    where: Texts = Field(default_factory=list)
    documents: Text = ""
    pair_by: Text = ""
    control: Texts = Field(default_factory=list)
    trend: Text = ""

    def _given(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name)}

    @property
    def task(self) -> str:
        return KINDS[self.kind][0]

    @property
    def options(self) -> dict[str, Any]:
        return self._given(KINDS[self.kind][2])

    @property
    def arguments(self) -> dict[str, Any]:
        """The task's own, once it is sure that none of them names a file."""
        given = self._given(KINDS[self.kind][1])
        for name in (name for name in _NEEDS.get(self.kind, ()) if name not in given):
            raise FieldError(name, _NEEDED[name])
        if "request" in given:
            self.require_request()
        return given | {"per": self._total} if "per" in given else given

    @property
    def _total(self) -> str:
        """`matches` stands for the request itself, so that a key's rates are its shares."""
        if self.per == "matches" and "{" in self.request:
            return self.request
        if self.per == "matches":
            raise FieldError("per", "A ready-made request cannot be its own total.")
        if "{" not in self.per and not _is_no_file(self.per, ["sentences"]):
            raise FieldError("per", "Write a request here, such as pattern { V [upos=VERB] }.")
        return self.per

    @property
    def names_a_ready_request(self) -> bool:
        return self.kind != "collocations" and _is_no_file(self.request, list(ready_requests()))

    def require_request(self) -> None:
        """A task would take any other text for the name of a file."""
        if "{" not in self.request and not self.names_a_ready_request:
            example = "pattern { V -[obj]-> O }"
            raise FieldError("request", f"A request has its clauses in braces, as in {example}.")

    @property
    def title(self) -> str:
        """The question in words, short of its request."""
        holds = f"whether {self.whether}"
        if self.kind == "sketch":
            return f"How \u201c{self.lemma}\u201d is used"
        if self.kind == "profile":
            return "The profile of the corpora"
        if self.kind == "variation":
            return f"What decides {holds}"
        if self.kind == "collocations":
            return f"Collocations of {self.key}" + (f", by {holds}" if self.whether else "")
        what = self.request.replace("_", " ") if self.names_a_ready_request else "the matches"
        title = f"The rate of {what}"
        if self.whether:
            title = f"The share of {what} in which {self.whether}"
        elif self.per == "matches":
            title = f"The shares of {what}"
        # A key with a pattern would be no words.
        keys = {"by": self.key, "across": self.by, "along": self.trend}
        return ", ".join([title, *(f"{how} {k}" for how, k in keys.items() if k and "=" not in k)])


def _is_no_file(text: str, known: list[str]) -> bool:
    return text in known and not os.path.exists(text)  # noqa: PTH110


@dataclass(frozen=True)
class Call:
    """A task's call on the files themselves, which gives the same figures as the page."""

    task: str
    files: list[str]
    arguments: Mapping[str, Any]

    @classmethod
    def of(cls, question: Question, served: Served) -> "Call":
        files = list(served.chosen(question.corpora).values())
        reading = served.reading_options(question.corpora)
        return cls(question.task, files, question.arguments | question.options | reading)

    def without_folders(self) -> "Call":
        """For a report that is passed on, in which the folders of this machine have no place."""
        arguments = dict(self.arguments)
        for name in arguments.keys() & {"metadata", "encoding"}:
            arguments[name] = _short(arguments[name])
        for name in arguments.keys() & {"parser_model"}:
            [arguments[name]] = _short([arguments[name]])
        return Call(self.task, _short(self.files), arguments)

    def command(self) -> str:
        arguments = dict(self.arguments)
        words = ["udshape", self.task]
        words += [arguments.pop("request")] if "request" in arguments else []
        words += [f"./{file}" if re.match("-.", file) else file for file in self.files]
        for name, given in arguments.items():
            flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
            for value in given if isinstance(given, list) else [given]:
                words += [flag] if value is True else [flag, value]
        return " ".join(map(_for_a_shell, words))

    def python(self) -> str:
        corpora = named(self.files) if len(self.files) > 1 else self.files[0]
        arguments = dict(self.arguments)
        written = [repr(corpora)]
        written += [repr(arguments.pop("request"))] if "request" in arguments else []
        written += [f"{name}={value!r}" for name, value in arguments.items()]
        return f"udshape.{self.task}({', '.join(written)})"


def _for_a_shell(word: str) -> str:
    """zsh, the shell of a Mac, also expands a word that starts with an equals sign."""
    quoted = shlex.quote(word)
    return f"'{word}'" if quoted.startswith("=") else quoted


def _short(paths: list[str]) -> list[str]:
    names = short_names(paths)
    return [names[path] or path for path in paths]
