"""Corpora for the app, and the app itself, in this process or as users start it."""

import csv
import io
import re
import signal
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace
from typing import NamedTuple

from helpers import RECIPES, STORIES, conllu, udshape_command
from werkzeug.test import Client

from udshape.app.asking import Asking
from udshape.app.guard import Guard
from udshape.app.routes import routes
from udshape.app.served import Served

SUBJECTS = "pattern { V -[nsubj]-> S }"
OBJECTS = "pattern { V -[obj]-> O }"
COSTLY = {
    "request": "pattern { A [form]; B [form]; C [form] }",
    "key": "A#B#C, length(A,B), length(B,C)",
    "corpora": ["long"],
}
GENRES = ("news", "it's $HOME", "a|b (c)")


def write_corpus(path):
    """The examples in documents of five sentences, with a genre, a year and a shelf in the id."""
    blocks = (STORIES.read_text() + RECIPES.read_text()).strip().split("\n\n")
    text = ""
    for number, block in enumerate(blocks):
        document = number // 5
        if not number % 5:
            text += f"# newdoc id = d{document}\n# genre = {GENRES[document % 3]}\n"
            text += f"# year = {1990 + document}\n# email = private{document}@example.org\n"
        shelf = "stories" if "stories-" in block else "recipes"
        lines = [
            line for line in block.split("\n") if not re.match("# (note|sent_id|newdoc)", line)
        ]
        text += "\n".join([f"# sent_id = {shelf}-d{document}-{number}", *lines]) + "\n\n"
    path.write_text(text)
    return path


def write_long(path):
    """Sentences on which `COSTLY` is just within the library's own limit, so it takes long."""
    path.write_text(conllu(*([0] + [1] * (n - 1) for n in range(150, 190))))
    return path


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


AT_ONCE = SimpleNamespace(result_of=lambda work, *_: work())


class App:
    """The routes behind their guard, with no server and no worker."""

    def __init__(self, *files, **options):
        self.asking = Asking(Served(list(map(str, files)), options), {})
        self.routes = routes(self.asking, AT_ONCE)
        self.guard = Guard(self.routes)

    def open(self, path, method="GET", token=None, **options):
        address = f"/{self.guard.token if token is None else token}{path}".replace("//", "/")
        client = Client(self.guard)
        return client.open(address, "http://127.0.0.1:8000", method=method, **options)

    def post(self, path, question, status=200, **more):
        response = self.open(path, "POST", json={"question": question, **more})
        assert response.status_code == status, response.text
        return response.json if response.is_json else response.text


class Running(NamedTuple):
    address: str
    process: subprocess.Popen

    @property
    def port(self):
        return int(re.search(r":(\d+)/", self.address)[1])


@contextmanager
def running(*arguments, browser=False, **options):
    """Afterwards, checks that Ctrl-C ends it, and that it never failed."""
    command = udshape_command("serve", *([] if browser else ["--no-browser"]), *arguments)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=_heed_ctrl_c, **pipes, **options) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, process.stderr.read()
            yield Running(address, process)
            process.send_signal(signal.SIGINT)
            _, notices = process.communicate(timeout=30)
        finally:
            process.kill()
    assert process.returncode == 0 and "Traceback" not in notices, notices
    assert address.split("/")[3] not in notices


def _heed_ctrl_c():
    """A job in the background inherits that it ignores it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def figures_of(text):
    """From the CSV of `count`, the first four columns of the page's table."""
    return [
        [row["corpus"], f"{float(row['count']):.0f}", f"{float(row['total']):.0f}", _rate(row)]
        for row in rows_of(text)
    ]


def _rate(row):
    return f"{float(row['rate']):.1f}"
