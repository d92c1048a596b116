import pytest

from udshape import read_trees


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="x.conllu", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_trees(tmp_path / name, **options)

    return read_text
