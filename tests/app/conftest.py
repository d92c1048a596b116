import pytest
from apps import App, write_corpus


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("secret-folder") / "texts.conllu")


@pytest.fixture(scope="session")
def app(corpus):
    return App(corpus)
