"""The options of the commands that compare corpora, and the corpora that they make of files."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from udshape import __version__
from udshape.cli import flags
from udshape.cli.inputs import Reader
from udshape.errors import UdshapeError
from udshape.progress import console
from udshape.wording import counted

if TYPE_CHECKING:
    from udshape.analysis.comparing.corpora import Corpora
    from udshape.trees.forest import Forest


@dataclass
class Sampling(Reader):
    """Which sentences take part, in which corpora and units."""

    by: Annotated[
        str | None,
        Option(
            metavar="KEY[=PATTERN]",
            help="A corpus for each value of this comment, or for what the pattern matches in it.",
        ),
    ] = None
    against: Annotated[str | None, Option(help="The name of the reference, such as a group.")] = (
        None
    )
    documents: flags.Documents = None
    lengths: Annotated[
        str, Option(help="The length control: all, matched, or a window such as 10-20.")
    ] = "all"
    drop_punctuation: Annotated[
        bool, Option("--drop-punctuation", help="Leave out punctuation.")
    ] = False
    seed: flags.Seed = 0

    def for_comparing(self, paths: Sequence[str], **fixed: Any) -> "Corpora":
        """The corpora or their groups. `fixed` are the options that the command itself sets."""
        from udshape.analysis.comparing.corpora import Corpora
        from udshape.analysis.comparing.options import Options

        given = {name: value for name, value in vars(self).items() if name in Options.model_fields}
        options = Options.given(**given, **fixed)
        forests = self.inputs = with_named_documents(self.corpora(paths), self.documents)
        if self.by is not None:
            forests = _groups(forests, self.by)
        return Corpora(forests, options, are_groups=self.by is not None, against=self.against)

    def record(self, corpora: "Corpora", paths: Sequence[str]) -> dict[str, Any]:
        """What a result was made from, so that it can be repeated."""
        options = corpora.options.model_dump(exclude={"threads"})
        options |= {each.name: getattr(self, each.name) for each in fields(Sampling) if each.init}
        options |= {
            "metric": corpora.metric.name,
            "encoding": ", ".join(Path(each).name for each in self.encoding or ["utf-8"]),
        }
        if corpora.metric.draws_samples:
            options["sample_size"] = corpora.options.protocol.sample_size
        options |= {
            key: Path(options[key]).name for key in ("model", "parser_model") if options[key]
        }
        return {
            "version": __version__,
            "seed": options.pop("seed"),
            "options": options,
            "inputs": self.hashes(paths, corpora.options.model),
        }


@dataclass
class Measuring(Sampling):
    """And how their distance is measured."""

    metric: Annotated[
        str,
        Option(
            help="With labels: constructions, ted-relations or ted-tags. Of shape: embedding, ted, "
            "ted-embedding, kernel or pq-gram. auto is constructions where all have labels of one "
            "scheme, and else embedding."
        ),
    ] = "auto"
    sample_size: Annotated[
        int | None,
        Option(help="The most trees in a sample, 500 unless given. Constructions draw none."),
    ] = None
    model: Annotated[
        str | None, Option(help="A checkpoint to embed with, in place of the package's.")
    ] = None
    device: flags.Device = "auto"


def with_named_documents(forests: dict[str, "Forest"], selector: str | None) -> dict[str, "Forest"]:
    """It is enough that one corpus has the key: a parser may have dropped the comments."""
    from udshape.trees.documents import with_documents

    named, faults = dict(forests), []
    for name, forest in forests.items():
        try:
            named[name] = with_documents(forest, selector)
        except UdshapeError as error:
            faults.append(f"{name}: {error}")
    if len(faults) == len(forests):
        raise UdshapeError(faults[0])
    for fault in faults:
        console.print(f"--documents does not apply to {fault}")
    return named


def _groups(forests: dict[str, "Forest"], by: str) -> dict[str, "Forest"]:
    """With several corpora, a group's name starts with its corpus's."""
    groups: dict[str, Forest] = {}
    for name, forest in forests.items():
        try:
            parts = forest.split(by)
        except UdshapeError as error:
            raise UdshapeError(f"{name}: {error}") from None
        if n_left := len(forest) - sum(map(len, parts.values())):
            console.print(f"{name}: left out {counted(n_left, 'sentence')} in no group of {by}")
        prefix = f"{name}/" if len(forests) > 1 else ""
        groups |= {prefix + group: part for group, part in parts.items()}
    return groups
