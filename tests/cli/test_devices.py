import pytest
from helpers import RECIPES, STORIES

from udshape.models import devices


@pytest.mark.parametrize(
    "command",
    [
        ["compare"],
        ["matrix"],
        ["neighbors"],
        ["report", "--metric", "constructions"],  # its map is drawn with a model
        ["embed", "-o", "vectors.parquet"],
        ["train", "-o", "model.safetensors"],
    ],
    ids=lambda command: command[0],
)
def test_every_command_with_a_model_takes_the_device(cli, monkeypatch, command):
    monkeypatch.setattr(devices, "count_gpus", lambda: 0)
    status, _, _ = cli(*command, STORIES, RECIPES, "--device", "gpu")
    assert "The GPU 'gpu' was asked for, but torch finds none" in status
