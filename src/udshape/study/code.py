"""Which code a result was made with, so that a study never mixes old results with new ones."""

import json
import re
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from udshape.errors import UdshapeError
from udshape.formats.writing import write_json

_PACKAGE = Path(__file__).parents[1]
_MODULE = re.compile(r"\budshape((?:\.\w+)*)(?: import (\([^)]*\)|.*)|(?=[:.]\w))")
# They say where and how fast a study runs, and decide no result.
_NO_RESULT = ("results_dir", "cache_dir", "allow_paid", "max_requests", "gpu", "device")


@cache
def _uses(file: Path) -> frozenset[Path]:
    """The package's files that this one names, in an import or as `module:function`."""
    found = set()
    for module, members in _MODULE.findall(file.read_text("utf-8")):
        base = _PACKAGE.joinpath(*module.split("."))
        for place in (base, *(base / member for member in re.findall(r"\w+", members))):
            found |= {place.with_suffix(".py"), place / "__init__.py"}
    if file == _PACKAGE / "__init__.py":  # it names everything, for type checkers
        return frozenset()
    if file == _PACKAGE / "report/page.py":
        found |= {*file.parent.glob("page.*"), *file.parent.glob("script/*")}
    return frozenset(each for each in found if each.is_file() and _PACKAGE in each.parents)


@cache
def _digest(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest()


def code_of(script: str) -> str:
    """A hash of a rule's script, all the library that it can reach, and the package's data."""
    reached, waiting = set(), [Path(script)]
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += _uses(file) if file.suffix == ".py" else ()
    return _hash_of(reached | {file for file in _PACKAGE.glob("data/**/*") if file.is_file()})


def _hash_of(files: set[Path]) -> str:
    return sha256("".join(sorted(map(_digest, files))).encode()).hexdigest()[:16]


def _stamp(config: dict[str, Any]) -> dict[str, str]:
    settings = json.dumps({k: v for k, v in config.items() if k not in _NO_RESULT}, sort_keys=True)
    code = _hash_of(set(_PACKAGE.rglob("*.py")))
    return {"code": code, "settings": sha256(settings.encode()).hexdigest()[:16]}


def record_run(results: str, config: dict[str, Any]) -> None:
    write_json(Path(results, "made_with.json"), _stamp(config))


def refuse_untraceable(results: str, config: dict[str, Any]) -> None:
    """For a folder without Snakemake's own records, which tell what each file was made with."""
    stamp = Path(results, "made_with.json")
    if any(Path(results).glob("trees/*.parquet")) and not (
        stamp.exists() and json.loads(stamp.read_bytes()) == _stamp(config)
    ):
        raise UdshapeError(
            f"{results} was made with other code or settings, and the folder .snakemake that "
            "tells which results are stale is not here. Add --forceall to make them again; stored "
            "replies are not bought again."
        )
