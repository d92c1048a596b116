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

if TYPE_CHECKING:
    from udshape.analysis.comparing.corpora import Corpora
    from udshape.trees.forest import Forest


@dataclass
class Filtering(Reader):
    """Which sentences take part, in which units."""

    where: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=PATTERN",
            help="Keep the sentences whose comment has this. May be repeated.",
        ),
    ] = None
    documents: flags.Documents = None

    def filtered(self, paths: Sequence[str]) -> dict[str, "Forest"]:
        from udshape.analysis.samples.choosing import where, with_named_documents

        found = where(with_named_documents(self.corpora(paths), self.documents), self.where or ())
        if empty := [name for name, forest in found.items() if self.where and not len(forest)]:
            raise UdshapeError(f"--where leaves no sentence of {empty[0]}")
        return found


@dataclass
class Choosing(Filtering):
    """And in which corpora."""

    by: Annotated[
        str | None,
        Option(
            metavar="KEY[=PATTERN]",
            help="A corpus for each value of this comment, or for what the pattern matches in it.",
        ),
    ] = None
    merge: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUE,VALUE",
            help="Join groups, or corpora, under a name. May be repeated.",
        ),
    ] = None
    against: Annotated[str | None, Option(help="The name of the reference, such as a group.")] = (
        None
    )
    pair_by: Annotated[
        str | None,
        Option(
            metavar="KEY[=PATTERN]", help="Pair the documents that have one value of this comment."
        ),
    ] = None

    def chosen(self, paths: Sequence[str]) -> dict[str, "Forest"]:
        from udshape.analysis.samples.choosing import groups

        if self.documents and self.pair_by not in (None, self.documents):
            raise UdshapeError("--pair-by names the documents too, so it takes no --documents")
        self.inputs = self.filtered(paths)
        return groups(self.inputs, self.by, self.merge or ())


@dataclass
class Sampling(Choosing):
    """And what is done to them before their trees are compared."""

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
        return Corpora(
            self.chosen(paths), options, are_groups=self.by is not None, against=self.against
        )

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
