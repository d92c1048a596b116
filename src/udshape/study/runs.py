"""The training runs that a study can ask for. Runs with equal settings are one run."""

from collections.abc import Iterable
from typing import Any

from pydantic import Field

from udshape.errors import UdshapeError
from udshape.models import ENCODERS
from udshape.models.recipe import N_PARTS, Recipe
from udshape.settings import Settings
from udshape.study.config import Config
from udshape.study.entries import ModelEntry


class Run(Settings):
    """Everything but the trees that decides a study's model."""

    train_on: list[str]
    halves: bool
    K: int
    holdout: int
    recipe: Recipe
    # Corpora outside `train_on` that hold other parses of its sentences. They change no weight.
    same_sentences: list[str] = Field(default_factory=list)


class Runs:
    def __init__(self, config: Config, off: set[str]) -> None:
        self._config, self._off = config, off
        self._entries = {entry.name: entry for entry in config.models}
        self.by_name = {name: self._run(entry) for name, entry in self._entries.items()}
        # Every sweep point is a run too, named as in `far-K-500`.
        changes = {"encoder": list(ENCODERS), **config.sweeps.model_dump(exclude={"S"})}
        for name, entry in self._entries.items():
            for key, values in changes.items():
                for value in values:
                    # A sweep's H need only suit the heads if that sweep is asked for.
                    if key != "H" or value % config.layers.n_heads == 0:
                        changed = entry.model_copy(update={key: value})
                        self.by_name.setdefault(f"{name}-{key}-{value}", self._run(changed))

    def __contains__(self, model: str) -> bool:
        return model in self._entries

    def name(self, model: str, **change: Any) -> str:
        """The first run that equals the entry `model`, with at most one setting changed."""
        if model not in self._entries:
            raise UdshapeError(f"This target needs an entry named {model!r} under `models`.")
        wanted = self._run(self._entries[model].model_copy(update=change))
        return next(name for name, run in self.by_name.items() if run == wanted)

    def __getitem__(self, name: str) -> Run:
        return self.by_name[name if name in self.by_name else self.name(name)]

    def settings(self, name: str, applied_to: Iterable[str] = ()) -> dict[str, Any]:
        """A run as the parameter of a rule that applies its model to some corpora.

        Snakemake runs a job again when a parameter changes. So `same_sentences` names only
        the job's own corpora.
        """
        run, gold_of = self[name], self._config.gold_of
        trained_golds = set(map(gold_of, run.train_on))
        same_sentences = [
            corpus
            for corpus in applied_to
            if corpus not in run.train_on and gold_of(corpus) in trained_golds
        ]
        return run.model_dump() | {"same_sentences": same_sentences}

    def threads(self, name: str) -> int:
        """How many threads a run trains on. Their number changes no weight.

        Only the paper's model can use several. A sweep's many runs do more side by side.
        """
        is_entry = name in self._entries
        return N_PARTS if is_entry and self[name].recipe.trains_in_parts else 1

    def _run(self, entry: ModelEntry) -> Run:
        config = self._config
        own_training = entry.training.model_dump(exclude_unset=True) if entry.training else {}
        recipe = {
            "objective": entry.objective,
            "encoder": entry.encoder,
            "H": entry.H or config.H,
            "alpha": config.alpha if entry.alpha is None else entry.alpha,
            "training": config.training.model_dump() | own_training,
            **config.model_dump(include={"max_words", "layers", "seed"}),
        }
        return Run(
            train_on=[name for name in entry.train_on if name not in self._off],
            halves=entry.halves,
            K=entry.K or config.K,
            holdout=config.holdout,
            recipe=Recipe.checked(recipe),
        )
