"""A question of a config, as a call of its task. All that it knows of a task is the signature."""

import logging
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from inspect import Parameter
from pkgutil import iter_modules
from typing import Any, Self

from pydantic import ConfigDict, TypeAdapter, ValidationError

import udshape
from udshape import tasks
from udshape.corpora.options import Options, one_or_more
from udshape.corpora.reading import Corpora
from udshape.errors import UdshapeError, unknown
from udshape.progress import log
from udshape.render.result import Result
from udshape.study.question_config import QuestionConfig, QuestionEntry
from udshape.tasks.task import Task, holds_corpora, types_in
from udshape.wording import listed

_OF_ALL_QUESTIONS = ("metadata", "metadata_id", "seed")
_OF_CORPORA = ("language", "any_language", "parser", "parser_model", "join_roots")
_AS_IN_SETTINGS = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
_THREADS = 4  # of a job, unless its question says otherwise


def task_named(name: str) -> Task[Result]:
    modules = [each.name for each in iter_modules(tasks.__path__) if each.name in dir(udshape)]
    if name in modules and hasattr(function := getattr(udshape, name), "task"):
        return function.task
    known = [each for each in modules if hasattr(getattr(udshape, each), "task")]
    raise UdshapeError(unknown("task", name, known))


class _Reached(Exception):
    """A task has come to its corpora."""


class _NotYetMade:
    """Stands for a corpus, and stops the task that turns to it."""

    def __fspath__(self) -> str:
        raise _Reached


@dataclass(frozen=True)
class Question:
    name: str
    task: Task[Result]
    corpora: list[str]
    options: dict[str, Any]

    @classmethod
    def of(cls, entry: QuestionEntry, config: QuestionConfig) -> Self:
        task = task_named(entry.task)
        parameters = task.signature.parameters
        given = {key: getattr(config, key) for key in _OF_ALL_QUESTIONS if key in parameters}
        if "metadata" in (own := entry.model_extra or {}):
            given.pop("metadata_id", None)  # it names a column of the study's table
        options = _checked_options(task, given | own)
        takes_none = _slots(task)[0].default is None
        corpora = entry.corpora or ([] if takes_none else list(config.own))
        _require_number(task, corpora)
        has_groups = "by" in options or "merge" in options
        if not has_groups and options.get("against") not in (None, *corpora):
            raise UdshapeError(f"against: {unknown('corpus', options['against'], corpora)}")
        return cls(entry.name, task, corpora, options)

    @property
    def threads(self) -> int:
        return int(self.options.get("threads", _THREADS))

    @property
    def files(self) -> list[str]:
        """Those that its options name, such as a request's. Tables of metadata are not included."""
        values = (self.options.get(name) for name in self.task.files)
        paths = (os.path.expanduser(each) for each in values if isinstance(each, str))  # noqa: PTH111
        return [path for path in paths if os.path.exists(path)]  # noqa: PTH110 (Path refuses a long text)

    def check(self) -> None:
        """A task checks its options and requests before it reads, so it is run up to there."""
        # The machine that makes the plan need not have the GPU that the job will get.
        options = {key: value for key, value in self.options.items() if key != "device"}
        level = log.level
        log.setLevel(logging.ERROR)  # the job gives the same notices
        try:
            with suppress(_Reached):
                self._call({name: _NotYetMade() for name in self.corpora}, options)
        finally:
            log.setLevel(level)

    def ask(self, corpora: Mapping[str, Any], threads: int) -> Result:
        has_threads = "threads" in self.task.signature.parameters
        return self._call(corpora, self.options | ({"threads": threads} if has_threads else {}))

    def _call(self, corpora: Mapping[str, Any], options: dict[str, Any]) -> Result:
        slots = _slots(self.task)
        if _takes_names(slots):
            return self.task(**{slots[0].name: dict(corpora) or None}, **options)
        if slots[-1].kind == Parameter.VAR_POSITIONAL:
            return self.task(*corpora.values(), **options)
        placed = zip((slot.name for slot in slots), corpora.values(), strict=False)
        return self.task(**dict(placed), **options)


def _slots(task: Task[Result]) -> list[Parameter]:
    return list(filter(holds_corpora, task.signature.parameters.values()))


def _takes_names(slots: list[Parameter]) -> bool:
    """Whether one parameter takes all the corpora, by name."""
    return len(slots) == 1 and slots[0].annotation in (Corpora, Corpora | None)


def _require_number(task: Task[Result], corpora: list[str]) -> None:
    if _takes_names(slots := _slots(task)):
        return
    single = [slot for slot in slots if slot.kind != slot.VAR_POSITIONAL]
    fewest = sum(slot.default is slot.empty for slot in single)
    if len(corpora) < fewest:
        limit = f"needs at least {fewest}"
    elif len(single) == len(slots) < len(corpora):
        limit = f"takes at most {len(slots)}"
    else:
        return
    raise UdshapeError(
        f"its corpora are {listed(corpora)}, but {task.function.__name__} {limit}. "
        "List the right ones under the question's `corpora`."
    )


def _checked_options(task: Task[Result], given: Mapping[str, Any]) -> dict[str, Any]:
    parameters = {
        n: each for n, each in task.signature.parameters.items() if not holds_corpora(each)
    }
    for name in given:
        if name in _OF_CORPORA:
            raise UdshapeError(f"`{name}` says how a corpus is read, so set it under `corpora`")
        if name == "conllu":
            raise UdshapeError("`conllu` gives sentences and no table, so only the command has it")
        if name not in parameters:
            known = [each for each in ("corpora", *parameters) if each not in _OF_CORPORA]
            raise UdshapeError(unknown("option", name, known))
    options = {name: value for name, value in given.items() if value not in (None, [])}
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in options:
            raise UdshapeError(f"{task.function.__name__} needs `{name}`")
    shared = Options.checked({name: options[name] for name in options if name in task.shared})
    return {
        name: getattr(shared, name) if name in task.shared else _typed(parameters[name], value)
        for name, value in options.items()
    }


def _typed(parameter: Parameter, value: Any) -> Any:
    """As a command's flag would give it: YAML reads the group 2019 as a number."""
    types = types_in(parameter.annotation)
    kind: Any = next((each for each in (bool, float, int) if each in types), str)
    if types & {list, Collection, Sequence}:
        kind, value = list[kind], one_or_more(value)
    try:
        return TypeAdapter(kind, config=_AS_IN_SETTINGS).validate_python(value)
    except ValidationError as error:
        fault = error.errors()[0]
        hint = ". Put the value in quotes." if fault["type"] == "string_type" else ""
        raise UdshapeError(
            f"{parameter.name}: {fault['msg']} (got {fault['input']!r}){hint}"
        ) from None
