"""The weights that a Transformer model has. The kernels check no bounds, so this comes first."""

from udshape.models.checkpoints import Arrays
from udshape.models.recipe import Recipe
from udshape.models.ted_features import N_TED_FEATURES
from udshape.trees.features import N_FEATURES


def check_weights(weights: Arrays, recipe: Recipe, n_classes: int) -> None:
    expected = {name: ("float32", shape) for name, shape in _shapes(recipe, n_classes).items()}
    found = {name: (array.dtype.name, array.shape) for name, array in weights.items()}
    if unfit := {name for name, _ in expected.items() ^ found.items()}:
        raise ValueError(f"{min(unfit)} does not fit its recipe")


def _shapes(recipe: Recipe, n_classes: int) -> dict[str, tuple[int, ...]]:
    width, inner_width = recipe.H, recipe.layers.feedforward_width
    modules: dict[str, tuple[int, ...]] = {"encoder.norm": (width,)}  # those that have a bias
    for i in range(recipe.layers.n_layers):
        modules |= {
            f"encoder.layers.{i}.attention_norm": (width,),
            f"encoder.layers.{i}.query_key_value": (3 * width, width),
            f"encoder.layers.{i}.attention_output": (width, width),
            f"encoder.layers.{i}.feedforward.0": (width,),
            f"encoder.layers.{i}.feedforward.1": (inner_width, width),
            f"encoder.layers.{i}.feedforward.3": (width, inner_width),
        }
    n_features = N_TED_FEATURES if recipe.objective == "ted" else N_FEATURES
    shapes: dict[str, tuple[int, ...]] = {
        "features.weight": (n_features * (recipe.max_words + 2), width)
    }
    if recipe.objective == "ted":
        shapes["projection.weight"] = (width, width)
        modules["correction.0"] = (width,)
        modules["correction.1"] = (4 * width, width)
        modules["correction.3"] = (width, 4 * width)
    else:
        modules["position_head"] = modules["parent_head"] = (recipe.max_words, width)
        modules["class_head"] = (n_classes, width)
    for name, shape in modules.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    return shapes
