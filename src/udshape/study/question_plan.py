"""What a config of questions asks the workflow to do, and the checks that come before any job."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from udshape.corpora.metadata import Metadata
from udshape.corpora.options import Options
from udshape.corpora.stored_copy import StoredCopy
from udshape.errors import UdshapeError
from udshape.formats.files import sha256
from udshape.sources.text_files import is_treebank
from udshape.study.counting import counted_in_shards
from udshape.study.entries import Files
from udshape.study.outside_inputs import Inputs
from udshape.study.question_config import OwnText, QuestionConfig
from udshape.study.questions import Question
from udshape.study.text_shards import Shard, shards_of

_WRITTEN = ("corpora", "shards", "counts", "questions", "logs")  # folders of the results


@contextmanager
def _under(key: str) -> Iterator[None]:
    """An error names the entry of the config that it is about."""
    try:
        yield
    except UdshapeError as error:
        raise UdshapeError(str(error) if key in str(error) else f"{key}: {error}") from None


class QuestionPlan:
    def __init__(self, given: dict[str, Any]) -> None:
        self.config = config = QuestionConfig.checked(given)
        self.results = str(Path(config.results_dir).expanduser())
        self.inputs = Inputs(config)
        self.corpora = list(config.own)
        self.questions = {entry.name: entry for entry in config.questions}
        # Snakemake asks again and again, and a corpus may have thousands of files.
        self.files, self.shards = cache(self.inputs.trees), cache(self._shards)
        self.question, self.sha256 = cache(self._question), cache(sha256)
        self.question_files, self.counted = cache(self._question_files), cache(self._counted)

    def entry(self, name: str) -> Files | OwnText:
        return self.config.own[name]

    def of_kind(self, kind: str) -> list[str]:
        return [name for name, entry in self.config.own.items() if entry.kind == kind]

    def stored(self, name: str, question: str | None = None) -> StoredCopy:
        """Tasks name a corpus after its path. It has the counts that are made for a `question`."""
        path, shards = f"{self.results}/corpora/{name}", self.shards(name)
        originals = self.inputs.paths(self.config.own[name])
        if not self.is_in_shards(name):
            return StoredCopy(f"{path}.parquet", originals, [f"{path}.parquet"])
        counted = shards if question and self.counted(question) else ()
        return StoredCopy(
            path,
            originals,
            [f"{path}/{shard}.parquet" for shard in shards],
            [f"{self.results}/counts/{question}/{name}/{shard}.parquet" for shard in counted],
        )

    def is_in_shards(self, name: str) -> bool:
        """Whether its trees are. Those of a text are joined once they are parsed."""
        return self.entry(name).kind == "files" and len(self.shards(name)) > 1

    def _shards(self, name: str) -> dict[str, Shard]:
        if self.entry(name).kind == "text":
            return shards_of(self.files(name), self.config.megabytes_per_shard * 1e6)
        return shards_of(self.files(name), self.config.megabytes_per_tree_shard * 1e6, most_parts=1)

    def _counted(self, name: str) -> list[Any]:
        return counted_in_shards(self.questions[name].task, self.question(name).options)

    def _question(self, name: str) -> Question:
        return Question.of(self.questions[name], self.config)

    def _question_files(self, name: str) -> list[str]:
        """All that a question reads beside its corpora."""
        question = self.question(name)
        options = Options.given({"metadata": question.options.get("metadata")})
        tables = Metadata(options, map(self.stored, question.corpora)).files
        return [*question.files, *map(str, tables)]

    def fingerprint(self, files: list[str]) -> list[str]:
        """Hashes of the user's own files: one can be replaced by another with an older date."""
        return [self.sha256(file) for file in files if not self.inputs.is_fetched(file)]

    def check(self) -> None:
        for name in self.corpora:
            with _under(f"corpora[{name}]"):
                self._check_corpus(name)
        for name in self.questions:
            with _under(f"questions[{name}]"):
                self.question(name).check()
                self._refuse_overwriting(self.question_files(name))

    def _check_corpus(self, name: str) -> None:
        entry = self.config.own[name]
        is_text = isinstance(entry, OwnText)
        for path in self.inputs.paths(entry):
            holds_trees = is_treebank(Path(path), entry.encoding)
            if is_text and holds_trees:
                raise UdshapeError(
                    f"{path} holds trees already. Leave out the keys that say how to parse it."
                )
            if not is_text and not holds_trees:
                raise UdshapeError(
                    f"no trees were found in {path}. If it is text to parse, name its `language` "
                    "or its `parser`."
                )
        if not (files := self.files(name)):
            raise UdshapeError("its paths hold no files of text")
        for file, count in Counter(files).items():
            if count > 1:
                raise UdshapeError(f"its paths name {file} {count} times")
        self._refuse_overwriting([*files, *self.inputs.parser_model(name)])

    def _refuse_overwriting(self, files: list[str]) -> None:
        """Snakemake deletes a job's old outputs first, even if they are inputs too."""
        folders = [os.path.realpath(Path(self.results, name)) for name in _WRITTEN]
        for file in files:
            if any(map(Path(os.path.realpath(file)).is_relative_to, folders)):
                raise UdshapeError(
                    f"the study reads {file}, in a folder that it writes to. "
                    "Move the file, or choose another results_dir."
                )
