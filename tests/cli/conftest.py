import sys

import pytest

from udshape.cli import main


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run a command in this process. Returns its exit value, output and notices."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["udshape", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call
