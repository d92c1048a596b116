"""The command that parses unlike corpora alike."""

import shlex
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from udshape.corpora.options import Options
from udshape.corpora.reading import Inputs
from udshape.formats.folders import corpus_names
from udshape.sources.language_check import other_language
from udshape.sources.languages import Language, find_language
from udshape.sources.parser_models import ParserModel, package_folder
from udshape.sources.parser_records import Origins, ParserRecord
from udshape.sources.udpipe_models import ENDING
from udshape.trees.sentences import Sentences
from udshape.wording import listed

_ANY_COMMAND = "udshape parse FILE --retokenize --language CODE -o OUTPUT"
_MOST_COMMANDS = 3
_SENTENCES_LOOKED_AT = 200


def remedy(
    origins: Origins, corpora: Mapping[str, Sentences], inputs: Inputs, options: Options
) -> str:
    """The others are to be parsed as was the first corpus that udshape parsed from its text."""
    ours = [record for own in origins.values() for record in own if record.sha256]
    wanted = min(ours, key=lambda record: record.words_given, default=None)
    if wanted is None:
        return f"To parse them alike, run this on each, and use the outputs:\n  {_ANY_COMMAND}"
    wanted = wanted._replace(words_given=False)
    unlike = [
        name
        for name, own in origins.items()
        if {*(each.identity for each in own)} != {wanted.identity}
    ]
    commands, has_other_languages = [], False
    for name in unlike[:_MOST_COMMANDS]:
        language = _other_language(corpora[name], origins[name], wanted)
        has_other_languages |= language is not None
        if language is None:
            commands.append(_command(name, inputs, _model_flags(wanted, options)))
        elif flags := _flags_for_language(language, origins[name], wanted.kind):
            commands.append(_command(name, inputs, flags))
    sentences = ["No one model parses all these languages."] if has_other_languages else []
    if commands:
        aim = "To come as close as can be" if has_other_languages else "To parse them alike"
        rest = f" (and the like for {listed(unlike[_MOST_COMMANDS:])})"
        rest = rest if len(unlike) > _MOST_COMMANDS else ""
        sentences.append(f"{aim}, run this{rest}, and use its output:\n  {' && '.join(commands)}")
    return " ".join(sentences)


def _other_language(
    forest: Sentences, records: list[ParserRecord], wanted: ParserRecord
) -> Language | None:
    """The language of a corpus, if it is not that of the `wanted` model."""
    if not (expected := find_language(wanted.language)):
        return None
    if recorded := find_language(records[0].language):
        return None if recorded.code == expected.code else recorded
    some = forest[:: max(len(forest) // _SENTENCES_LOOKED_AT, 1)].words
    text = " ".join(some).replace("\t", " ")
    return other_language(text, expected) if find_spec("py3langid") else None


def _flags_for_language(language: Language, records: list[ParserRecord], kind: str) -> list[str]:
    """None if that parser has parsed the corpus already, or has no model for it."""
    is_done = all(record.kind == kind and not record.words_given for record in records)
    if is_done or not (language.spacy if kind == "spacy" else language.udpipe):
        return []
    return ["--parser", kind, "--language", language.code]


def _model_flags(record: ParserRecord, options: Options) -> list[str]:
    """A record has no path. A model of the user's own goes by its name, unless it was given."""
    package = record.model.rpartition("-")[0]
    given = options.parser_model
    if given and ParserModel.chosen(options.parser, given, None).name == record.model:
        return ["--parser-model", given]
    if record.kind == "spacy":
        return ["--parser-model", package if package_folder(package) else f"PATH/TO/{package}"]
    treebank = record.model.removesuffix(ENDING)
    if treebank != record.model and (language := find_language(treebank)):
        is_default = (usual := find_language(language.code)) and usual.udpipe[0] == treebank
        return ["--language", language.code if is_default else treebank]
    is_here = Path(record.model).is_file()
    return ["--parser-model", record.model if is_here else f"PATH/TO/{record.model}"]


def _command(name: str, inputs: Inputs, flags: list[str]) -> str:
    path, encoding = inputs.file_of(name) or ("FILE", "utf-8")
    flags = flags if encoding == "utf-8" else [*flags, "--encoding", encoding]
    stem = corpus_names([path])[0] if name in ("reference", "other") else name  # roles, not names
    output = f"{stem.replace('/', '-')}-reparsed.conllu"
    return shlex.join(["udshape", "parse", path, "--retokenize", *flags, "-o", output])
