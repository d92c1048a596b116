"""What the page can ask for. Each method calls the public tasks, and gives plain data."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import udshape
from udshape.app import choices
from udshape.app.drafting import sentence_requests
from udshape.app.examples import examples, ready_for, ready_requests
from udshape.app.keys import keys_of
from udshape.app.labels import Inventory
from udshape.app.lines import Listing, Order, arguments_for
from udshape.app.question import KINDS, Call, Question
from udshape.app.served import Served
from udshape.corpora.design import Design
from udshape.errors import UdshapeError
from udshape.progress import gathered_notices
from udshape.render.result import Row, Table
from udshape.report.answers import answer, figure_of
from udshape.report.pages import answers_page
from udshape.trees.annotation import Annotation
from udshape.wording import listed

MOST_KEPT = 50
_LINES_KEPT, _ROWS_WITH_EXAMPLES, _EXAMPLES_A_ROW = 50, 60, 5
_POOLED = "(other)"


class _Answered(NamedTuple):
    result: Table
    notices: list[str]


class Asking:
    """`start` has the fields that the form begins with."""

    def __init__(self, served: Served, start: Mapping[str, Any]) -> None:
        self.served, self.kept, self._ids = served, list[Row](), count()
        self.inventory = Inventory.of(served.forests.values())
        self._comments = {key for forest in served.forests.values() for key in forest.comments}
        # An answer's figure and its pages of matches are asked for after it.
        self._answered = lru_cache(2)(self._answer_anew)
        self._listing = lru_cache(2)(self._list_anew)
        self.description = self._described(start)
        self._warm_up(Question.checked(dict(start)))

    def _described(self, start: Mapping[str, Any]) -> Row:
        keys, annotations = (
            keys_of(self.served.forests),
            [*map(Annotation, self.served.forests.values())],
        )
        return {
            "corpora": [
                {
                    "name": name,
                    "sentences": len(forest),
                    "tokens": len(forest.heads),
                    "documents": len(set(forest.documents) - {""}),
                }
                for name, forest in self.served.forests.items()
            ],
            "notices": self.served.notes,
            "keys": keys,
            "labels": self.inventory.listed(),
            "examples": examples(self.inventory, keys, len(self.served.forests)),
            "ready": ready_for(annotations),
            "fields": {
                kind: ["corpora", *own, *shared] for kind, (_, own, shared) in KINDS.items()
            },
            "start": dict(start),
            "documents": self.served.options.get("documents", ""),
        }

    def _warm_up(self, start: Question) -> None:
        """What every question needs is loaded before the page opens. A wrong option shows now."""
        design, request = self._design(start), "pattern { H -> D; H [] } without { D -> * }"
        with suppress(UdshapeError):  # corpora that cannot be compared can still be asked apart
            figure_of(udshape.count(design, request, whether="H < D"))

    def _design(self, question: Question) -> Design:
        return self.served.design(question.corpora, question.options)[0]

    def groups(self, question: Question) -> list[Row]:
        """It also readies them, while the user is still writing the request."""
        design = self._design(question)
        for graph in design.graphs.values():
            graph.annotation.has_ud_relations  # noqa: B018
        design.sides  # noqa: B018
        return [{"name": name, "sentences": size} for name, size in design.sizes.items()]

    def choices(self, question: Question) -> Row:
        question.require_request()
        return choices.choices(self._design(question), question.request)

    def sentences(self, question: Question, word: str) -> list[Row]:
        """Some to write a request from."""
        for request in sentence_requests(word, self.inventory):
            found = Listing(self._design(question), {"request": request})
            if sentences := found.page({}, "random", 0, self._comments)["sentences"]:
                return sentences
        return []

    def _answer_anew(self, written: str) -> _Answered:
        question = Question.model_validate_json(written)
        arguments = question.arguments
        design, of_design = self.served.design(question.corpora, question.options)
        with gathered_notices() as notices:
            result = getattr(udshape, question.task)(design, **arguments)
        return _Answered(result, [*self.served.skipped, *of_design, *notices])

    def answer(self, question: Question) -> Row:
        return self._written(question, question.title, Call.of(question, self.served), figure=False)

    def _written(self, question: Question, title: str, call: Call, **parts: Any) -> Row:
        result, notices = self._answered(question.model_dump_json())
        parts |= {"command": call.command(), "python": call.python(), "notices": notices}
        return answer(result, title, request=call.arguments.get("request", ""), **parts)

    def figure(self, question: Question) -> Row | None:
        return figure_of(self._answered(question.model_dump_json()).result)

    def _list_anew(self, written: str, arguments: str) -> Listing:
        return Listing(self._design(Question.model_validate_json(written)), json.loads(arguments))

    def listing(self, question: Question, where: Row) -> Listing:
        return self._listing(question.model_dump_json(), json.dumps(arguments_for(question, where)))

    def lines(self, question: Question, where: Row, order: Order, start: int) -> Row:
        where = self._spelt_out(question, where)
        return self.listing(question, where).page(where, order, start, self._comments)

    def matches_as_csv(self, question: Question) -> str:
        return "".join(self.listing(question, {}).listed().as_file(".csv", None))

    def _spelt_out(self, question: Question, where: Row) -> Row:
        """A model's pool of rare levels holds the `others` than those that its table names.

        A level of no predictor is one of the group's.
        """
        if question.kind == "variation" and where.keys() == {"level"}:
            return where | {"predictor": question.group.partition("=")[0].strip()}
        if question.kind != "variation" or where.get("level") != _POOLED:
            return where
        rows = self._answered(question.model_dump_json()).result
        own = rows[rows.predictor == where.get("predictor")]
        return where | {"others": [*own.level, *own.reference]}

    def keep(self, question: Question) -> None:
        """As it will stand in the report, which holds no folder's name and no private comment."""
        if len(self.kept) >= MOST_KEPT:
            raise UdshapeError(f"A report holds {MOST_KEPT} answers. Save it, and then drop some.")
        call, title = Call.of(question, self.served).without_folders(), question.title
        kept = self._written(question, title, call)
        if question.kind != "profile":
            page = self.listing(question, {}).page({}, "random", 0, (), _LINES_KEPT)
            if page.pop("hasMore"):
                page["summary"] += f" This page holds {_LINES_KEPT}, drawn at random."
            kept["concordance"] = page
        kept["examples"] = self._examples(question, kept["tables"])
        fields = question.model_dump(exclude_defaults=True)
        self.kept.append(
            {"id": next(self._ids), "title": title, "question": fields, "answer": kept}
        )

    def rename(self, number: int, title: str) -> None:
        for each in (each for each in self.kept if each["id"] == number):
            each["title"] = title or each["title"]

    def drop(self, number: int) -> None:
        self.kept = [each for each in self.kept if each["id"] != number]

    def _examples(self, question: Question, tables: list[Row]) -> Row:
        """Some sentences for each of the first rows, since the report cannot ask for them."""
        found: Row = {"summary": "", "sentences": [], "lines": []}
        rows = [row for table in tables for row in table["rows"][:_ROWS_WITH_EXAMPLES]]
        for where in filter(None, (row["where"] for row in rows)):
            if question.kind == "profile" and where["feature"] not in ready_requests():
                continue
            chosen = self._spelt_out(question, where)
            page = self.listing(question, where).page(chosen, "random", 0, (), _EXAMPLES_A_ROW)
            for line in page["lines"]:
                place = line["sentence"] + len(found["sentences"])
                found["lines"].append(line | {"sentence": place, "where": where})
            found["sentences"] += page["sentences"]
        return found

    def report(self) -> str:
        if not self.kept:
            raise UdshapeError("No answer has been kept yet.")
        title = f"Questions on {listed(list(self.served.forests), 4)}"
        return answers_page(
            title, [each["answer"] | {"title": each["title"]} for each in self.kept]
        )
