from types import SimpleNamespace

import pytest
from apps import write_corpus
from werkzeug.test import Client

from udshape.app.asking import Asking
from udshape.app.guard import Guard
from udshape.app.routes import routes
from udshape.app.served import Served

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


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("secret-folder") / "texts.conllu")


@pytest.fixture(scope="session")
def app(corpus):
    return App(corpus)


@pytest.fixture
def app_of():
    return App
