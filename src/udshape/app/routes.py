"""The app's addresses. Each parses its input, hands it to `Asking`, and returns what that gives."""

import re
import select
import socket
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from secrets import token_urlsafe
from typing import Any, TypeVar

from flask import Flask, Response, g, jsonify, render_template_string, request, send_from_directory
from pydantic import Field, NonNegativeInt
from werkzeug.exceptions import HTTPException

from udshape.app.asking import Asking
from udshape.app.drafting import Draft, probably_meant, request_for
from udshape.app.lines import Order
from udshape.app.question import FieldError, Question, Text
from udshape.app.worker import Worker
from udshape.errors import UdshapeError
from udshape.queries.conditions import Mistake
from udshape.render.result import Row
from udshape.report.pages import COMPONENTS, STYLE
from udshape.settings import Settings

T = TypeVar("T")
_FOLDER = files("udshape.app")
_MOST_BYTES = 2_000_000  # of a request's body
_SECONDS_FOR_CHOICES = 5
_WRITTEN = ("request", "whether", "key", "predictors", "group", "per")  # in Grew's syntax


class _Body(Settings):
    """`where` names a row of the answer's table."""

    question: Question = Question()
    where: dict[str, str | bool | None] = Field(default_factory=dict)
    order: Order = "random"
    start: NonNegativeInt = 0
    title: Text = ""
    word: Text = ""


def routes(asking: Asking, worker: Worker) -> Flask:
    app = Flask(__name__, static_folder="script")
    app.config["MAX_CONTENT_LENGTH"] = _MOST_BYTES
    app.after_request(_with_headers)
    app.register_error_handler(UdshapeError, partial(_explained, asking))
    app.register_error_handler(MemoryError, _out_of_memory)
    app.register_error_handler(HTTPException, _refused)

    def worked(work: Callable[[], T], seconds: float | None = None) -> T:
        return worker.result_of(work, partial(_has_left, request.environ), seconds)

    @app.get("/")
    def page() -> str:
        g.nonce = token_urlsafe()
        return render_template_string((_FOLDER / "page.html").read_text("utf-8"), nonce=g.nonce)

    @app.get("/components/<name>")
    def component(name: str) -> Response:
        return send_from_directory(COMPONENTS, name)

    @app.get("/style.css")
    def style() -> Response:
        sheets = (each.read_text("utf-8") for each in (STYLE, _FOLDER / "page.css"))
        return Response("\n".join(sheets), mimetype="text/css")

    @app.get("/description")
    def description() -> Response:
        return jsonify(asking.description)

    @app.post("/groups")
    def groups() -> Response:
        return jsonify(worked(partial(asking.groups, _body().question)))

    @app.post("/choices")
    def choices() -> Response:
        return jsonify(worked(partial(asking.choices, _body().question), _SECONDS_FOR_CHOICES))

    @app.post("/draft")
    def draft() -> Response:
        return jsonify(request_for(Draft.checked(request.get_json()))._asdict())

    @app.post("/sentences")
    def sentences() -> Response:
        body = _body()
        return jsonify(worked(partial(asking.sentences, body.question, body.word)))

    @app.post("/answer")
    def answer() -> Response:
        return jsonify(worked(partial(asking.answer, _body().question)))

    @app.post("/figure")
    def figure() -> Response:
        return jsonify(worked(partial(asking.figure, _body().question)))

    @app.post("/lines")
    def lines() -> Response:
        body = _body()
        page = partial(asking.lines, body.question, body.where, body.order, body.start)
        return jsonify(worked(page))

    @app.post("/matches")
    def matches() -> Response:
        text = worked(partial(asking.matches_as_csv, _body().question))
        return Response(text.encode(errors="replace"), mimetype="text/csv")

    @app.get("/kept")
    def kept() -> Response:
        return jsonify([{k: each[k] for k in ("id", "title", "question")} for each in asking.kept])

    @app.post("/kept")
    def keep() -> Response:
        worked(partial(asking.keep, _body().question))
        return kept()

    @app.put("/kept/<int:number>")
    def rename(number: int) -> Response:
        asking.rename(number, _body().title)
        return kept()

    @app.delete("/kept/<int:number>")
    def drop(number: int) -> Response:
        asking.drop(number)
        return kept()

    @app.post("/report")
    def report() -> Response:
        return Response(asking.report(), mimetype="text/html")

    return app


def _body() -> _Body:
    body = _Body.checked(request.get_json())
    g.question = body.question
    return body


def _has_left(environ: dict[str, Any]) -> bool:
    """To cancel a question, the page closes its connection. So does closing the page."""
    connection = environ["werkzeug.socket"]
    try:
        is_readable = select.select([connection], [], [], 0)[0]
        return bool(is_readable) and not connection.recv(1, socket.MSG_PEEK)
    except OSError:
        return True


def _with_headers(response: Response) -> Response:
    """The page runs its own scripts alone, and can send nothing to another address."""
    nonce = f" 'nonce-{g.nonce}'" if "nonce" in g else ""
    response.headers.update(
        {
            "Content-Security-Policy": (
                f"default-src 'none'; script-src 'self'{nonce}; style-src 'self' 'unsafe-inline'; "
                "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
                "frame-ancestors 'none'"
            ),
            "Cache-Control": "no-store",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }
    )
    return response


def _explained(asking: Asking, error: UdshapeError) -> tuple[Row, int]:
    """With the field at fault and the place in it, where those are known."""
    question: Question = g.get("question", Question())
    found: Row = {"message": str(error)}
    if isinstance(error, FieldError):
        found["field"] = error.field
        if error.field == "request":
            found["instead"] = probably_meant(question.request, asking.inventory)
    elif isinstance(error, Mistake):
        for field in (name for name in _WRITTEN if getattr(question, name) == error.place.text):
            return {"message": error.reason, "field": field, "start": error.place.start}, 400
    elif flag := re.match(r"--([a-z-]+)", str(error)):
        found["field"] = flag[1].replace("-", "_")
    return found, 400


def _out_of_memory(_: MemoryError) -> tuple[Row, int]:
    return {"message": "This needs more memory than the machine has. Narrow the request."}, 400


def _refused(error: HTTPException) -> tuple[Row, int]:
    is_ours = error.code == 500
    fault = "This is a fault in udshape. The terminal that runs it has the details."
    return {"message": fault if is_ours else error.description}, error.code or 500
