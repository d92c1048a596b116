import os
import sys

import pytest
from helpers import RECIPES, STORIES
from hypothesis import settings

from udshape.cli import main
from udshape.progress import show_notices

# For xdist's workers, which inherit it: OpenMP's idle threads would spin on each other's cores.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None
)
settings.load_profile("seeded")
show_notices()


@pytest.fixture(scope="session")
def udpipe_model(tmp_path_factory):
    """A real UDPipe model, trained in seconds on the examples."""
    udpipe = pytest.importorskip("ufal.udpipe")
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(STORIES.read_text() + RECIPES.read_text())
    while reader.nextSentence(sentence := udpipe.Sentence()):
        # Without this, the tokenizer would learn that a space precedes each full stop.
        for word in range(2, len(sentence.words)):
            sentence.words[word - 1].setSpaceAfter(sentence.words[word].form not in ".,")
        sentences.push_back(sentence)
    options = (
        "epochs=2;dimension=16;batch_size=10;segment_size=20;learning_rate=0.01",
        "iterations=1",
        "iterations=1;hidden_layer=20",
    )
    path = tmp_path_factory.mktemp("udpipe") / "tiny.udpipe"
    path.write_bytes(
        udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options)
    )
    return path


@pytest.fixture(autouse=True)
def own_records_of_outputs(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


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
