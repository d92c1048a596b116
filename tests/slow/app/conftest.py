"""A corpus with genres, and a server for the browsers."""

import pytest
from apps import running, write_corpus, write_long


@pytest.fixture(scope="session")
def texts(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("app") / "texts.conllu")


@pytest.fixture(scope="session")
def served(texts):
    with running(texts, write_long(texts.with_name("long.conllu")), "--time-limit", 600) as server:
        yield server
