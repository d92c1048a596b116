"""What the paper's tables and figures are made of."""

from typing import Any, NamedTuple

from udshape.errors import UdshapeError
from udshape.models import ENCODERS
from udshape.study.entries import ContextFree, Random
from udshape.study.plan import Plan

ALL_LANGUAGES, ALL_CONTEXT_FREE, ALL_RANDOM = "All languages", "All context-free", "All random"

# For each figure with maps, each panel's title and map. A map is named `model.subject`.
_MAP_FIGURES = {
    "figure3": {"Parsers": "parsers.parsers", "Language models": "generators.generators"},
    "figure4": {"Real and random trees": "random.random"},
    "figure5": {"Languages": "common.common"},
    "figure10": {"Varieties of one language": "common.varieties"},
    "figure11": {"Parsers": "common.parsers", "Language models": "common.generators"},
    "figure12": {"Real and random trees": "common.random"},
    "figure13": {
        "Individual model": "context_free.context_free",
        "Common model": "common.context_free",
    },
}
# The other figures with a colour for each corpus, and the models whose corpora they show.
_MODEL_FIGURES = {"figure7": ("halves", "far"), "figure8": ("far",), "language_tree": ("common",)}
_SCENARIOS = {"S1": "halves", "S2": "far", "S3": "common"}


class Part(NamedTuple):
    """A file under `rows/`, and the columns that it gets in the joined table."""

    file: str
    labels: dict[str, Any]


class Targets:
    JOINED_FIGURES = (*_MAP_FIGURES, "figure7", "figure8", "figure9")

    def __init__(self, plan: Plan) -> None:
        self._plan, self._runs, self._config = plan, plan.runs, plan.config

    def parts(self, target: str) -> list[Part]:
        """The files that are joined into a table, or into a figure's data."""
        name, sweeps = self._runs.name, self._config.sweeps
        match target:
            case "table4":
                return [
                    Part(
                        f"accuracy/{name(model, encoder=encoder)}",
                        {"scenario": scenario, "encoder": encoder},
                    )
                    for scenario, model in _SCENARIOS.items()
                    for encoder in reversed(ENCODERS)
                ]
            case "figure7":
                return [
                    Part(f"class_distances/{name(model, K=k)}", {"panel": panel, "K": k})
                    for panel, model in (
                        ("Two halves of one corpus", "halves"),
                        ("Other languages", "far"),
                    )
                    for k in sweeps.K
                ]
            case "figure8":
                return [Part(f"sample_sizes/{name('far')}", {})]
            case "figure9":
                return [
                    Part(
                        f"accuracy/{name('far', **{key: value})}", {"setting": key, "value": value}
                    )
                    for key in ("H", "alpha")
                    for value in getattr(sweeps, key)
                ]
        maps = [
            Part(f"maps/{map_name}", {"panel": panel})
            for panel, map_name in _MAP_FIGURES[target].items()
        ]
        if target == "figure4":
            return [*maps, Part("diameters", {"panel": "Diameters"})]
        return maps

    @property
    def varieties(self) -> list[str]:
        if not self._config.varieties:
            raise UdshapeError("This target needs a list of corpora under `varieties`.")
        return self._plan.on(self._config.varieties)

    def map_groups(self, subject: str) -> dict[str, list[str]]:
        """The corpora on a map, grouped by the colour that they share."""
        names = self.varieties if subject == "varieties" else self._runs[subject].train_on
        groups: dict[str, list[str]] = {}
        for name in names:
            groups.setdefault(
                self._group_on_random_map(name) if subject == "random" else name, []
            ).append(name)
        return groups

    def _group_on_random_map(self, name: str) -> str:
        entry = self._config.entries[name]
        if isinstance(entry, Random):
            return name
        return ALL_CONTEXT_FREE if isinstance(entry, ContextFree) else ALL_LANGUAGES

    def map_size(self, subject: str) -> int:
        """Trees per corpus. The map of all real and random corpora would be too crowded with S."""
        return max(self._config.S // 4, 2) if subject == "random" else self._config.S

    @property
    def diameter_groups(self) -> dict[str, list[str]]:
        merged = self.map_groups("random")
        languages = merged.pop(ALL_LANGUAGES, [])
        alone = [self._config.reference, *self._plan.on(self._plan.of_kind("generated"))]
        groups = {
            ALL_LANGUAGES: languages,
            ALL_RANDOM: [n for names in merged.values() for n in names],
        }
        return {group: names for group, names in groups.items() if names} | {n: [n] for n in alone}

    def coloured(self, figure: str) -> list[str]:
        """The corpora and groups that a figure colours. No other corpus causes a redraw."""
        maps = _MAP_FIGURES.get(figure, {}).values()
        names = [group for map_name in maps for group in self.map_groups(map_name.split(".")[1])]
        names += [n for model in _MODEL_FIGURES.get(figure, ()) for n in self._runs[model].train_on]
        return [*names, *self.diameter_groups] if figure == "figure4" else names

    @property
    def figures(self) -> list[str]:
        """A study with no parsers or generators has no Figures 3 and 11."""
        has_both = "parsers" in self._runs and "generators" in self._runs
        numbers = [n for n in (1, *range(3, 14)) if has_both or n not in (3, 11)]
        return [*(f"figure{n}" for n in numbers), "heatmap", "language_tree"]
