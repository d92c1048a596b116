"""--encoding NAME is for all corpora, and --encoding CORPUS=NAME for one."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from udshape.errors import UdshapeError, unknown


def encodings_by_path(given: Sequence[str], path_of: Mapping[str, str]) -> dict[str, str]:
    """A corpus is named by its path, its file's name, or its name in `path_of`."""
    paths = list(path_of.values())
    general = [option for option in given if "=" not in option]
    found = dict.fromkeys(paths, general[-1] if general else "utf-8")
    for option in given:
        corpus, has_corpus, encoding = option.rpartition("=")
        if not has_corpus:
            continue
        place = Path(corpus).expanduser().absolute()
        meant = [path for path in paths if Path(path).expanduser().absolute() == place] or [
            path for name, path in path_of.items() if corpus in (name, Path(path).name)
        ]
        if not meant:
            raise UdshapeError(f"--encoding {option}: {unknown('corpus', corpus, path_of)}")
        found |= dict.fromkeys(meant, encoding)
    return found
