"""Embedding without torch gives torch's vectors, and no embedding changes the host process."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import TINY, forests, synthetic
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from udshape import Forest, UdshapeError, load_model
from udshape.models import devices, torch_inference
from udshape.models.cpu.attention import attend
from udshape.models.cpu.products import Linear
from udshape.models.model import Model
from udshape.models.objectives import new_network
from udshape.models.recipe import Layers, Recipe


def random_model(recipe):
    """With noise on every weight, since a new LayerNorm's ones and zeros would hide a mistake."""
    model = Model.from_network(new_network(recipe, 2), {"a": 1, "b": 1}, [])
    rng = np.random.default_rng(0)
    for array in model.weights.values():
        array += rng.normal(0, 0.1, array.shape)
    return model


def assert_equals_torch(model, forest):
    expected = torch_inference.embed(model.network, forest, 1)
    np.testing.assert_allclose(model.embed(forest), expected, atol=1e-5 * abs(expected).max())


@given(*[st.integers(1, 70)] * 3)
def test_a_product_of_any_shape_equals_numpys(n_rows, n_inputs, n_outputs):
    rng = np.random.default_rng(0)
    x, weight, bias = (
        rng.integers(-9, 9, shape).astype(np.float32)
        for shape in [(n_rows, n_inputs), (n_outputs, n_inputs), n_outputs]
    )
    np.testing.assert_array_equal(Linear(weight, bias)(x), x @ weight.T + bias)


@pytest.mark.parametrize("spread", [0, 1, 100])
def test_attention_equals_softmax_however_far_apart_the_scores(spread):
    query, key, value = np.random.default_rng(0).integers(-8, 8, (3, 40, 5)) / 4
    projected = np.hstack([spread * query, key, value], dtype=np.float32)
    expected = softmax(spread * query @ key.T / 5**0.5, axis=1) @ value
    np.testing.assert_allclose(attend(projected, np.array([0, 40]), 1), expected, atol=2e-6)


@pytest.mark.parametrize("objective", ["paper", "ted"])
@settings(max_examples=20)
@given(
    forest=forests(40, 5),
    head_width=st.integers(3, 40),
    layers=st.builds(
        Layers,
        n_layers=st.integers(1, 3),
        n_heads=st.integers(1, 3),
        feedforward_width=st.integers(1, 40),
    ),
)
def test_a_transformer_of_any_size_equals_torchs(objective, forest, head_width, layers):
    recipe = Recipe(objective=objective, H=head_width * layers.n_heads, layers=layers, max_words=40)
    assert_equals_torch(random_model(recipe), forest)


@pytest.mark.parametrize(
    ("name", "weights"), [("common", "e2680ec4a6105d8d"), ("ted", "2e0d44fe876b15b1")]
)
def test_shipped_models_keep_their_hashes_and_equal_torch(name, weights):
    model = load_model(name, device="cpu")
    assert model.hash == weights
    assert_equals_torch(model, synthetic("English", 100))
    assert_equals_torch(model, Forest.from_heads([[0], [0] + [1] * 255, list(range(256))]))


@pytest.mark.parametrize("encoder", ["transformer", "tree-lstm"])
def test_vectors_do_not_depend_on_the_number_of_threads(encoder):
    model = random_model(TINY.model_copy(update={"encoder": encoder}))
    forest = synthetic("English", 300)
    np.testing.assert_array_equal(model.embed(forest, threads=3), model.embed(forest, threads=1))
    with pytest.raises(UdshapeError, match="threads"):
        model.embed(forest, threads=0)


@pytest.mark.parametrize("encoder", ["transformer", "tree-lstm"])
@pytest.mark.parametrize("change", [{"H": 32}, {"max_words": 300}, {"objective": "ted"}])
def test_weights_that_do_not_fit_their_recipe_are_refused(tmp_path, encoder, change):
    model = random_model(TINY.model_copy(update={"encoder": encoder}))
    model.recipe = model.recipe.model_copy(update=change)
    model.save(tmp_path / "model")
    with pytest.raises(UdshapeError, match="damaged"):
        load_model(tmp_path / "model")


@pytest.mark.parametrize(
    ("limit", "expected"), [("", 8), ("3", 3), ("2,1", 2), ("64", 8), ("0", 8), ("many", 8)]
)
def test_threads_keep_to_the_usable_cores_and_omp_num_threads(monkeypatch, limit, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", limit)
    assert devices.default_threads() == expected


def test_embedding_and_searching_on_a_cpu_load_no_torch():
    code = (
        "import sys, udshape; forest = udshape.Forest.from_heads([[2, 0]]);"
        "udshape.load_model('common', device='cpu').embed(forest);"
        "udshape.neighbors(forest, forest, device='cpu'); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_without_torch_a_cpu_embeds_and_the_rest_says_what_to_install(tmp_path, monkeypatch):
    random_model(TINY.model_copy(update={"encoder": "tree-lstm"})).save(tmp_path / "lstm")
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(devices, "_has_gpu_driver", lambda: True)
    model = load_model("common")
    assert model.embed([[2, 0]]).shape == (1, 128)
    for needs_torch in (
        lambda: load_model(tmp_path / "lstm"),
        lambda: load_model("common", device="gpu"),
        lambda: load_model("common", device="cuda:1"),
        lambda: model.network,
    ):
        with pytest.raises(UdshapeError, match=r"^The .* needs the 'workflow' extra"):
            needs_torch()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_the_host_process_is_left_as_it_was(tmp_path):
    random_model(Recipe(encoder="tree-lstm")).save(tmp_path / "lstm")
    host = [sys.executable, Path(__file__).with_name("host_program.py"), "ted", tmp_path / "lstm"]
    seen = json.loads(subprocess.check_output(host))
    assert seen["before"]["torch threads"] == [3, 3]
    assert seen["after one thread"] == seen["before"]
    assert seen["after several threads"] == seen["before"]
    assert seen["a forked child agrees"]
