"""One offline page: its data, its style and its script in a single file."""

import gzip
import json
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from udshape._version import __version__
from udshape.render.result import Row

_FOLDER = Path(__file__).parent
COMPONENTS, STYLE = _FOLDER / "components", _FOLDER / "components.css"
_SCRIPT_URL = "data:text/javascript;base64,"


def answers_page(title: str, answers: Sequence[Row]) -> str:
    """A page of answers alone, each as `answers.answer` gives it."""
    contents = {"title": title, "answers": answers, "madeBy": f"udshape {__version__}"}
    return _page("answers.html", contents, {"components": COMPONENTS})


def report_page(contents: Row) -> str:
    return _page("report.html", contents, {"components": COMPONENTS, "report": _FOLDER / "script"})


def _page(template: str, contents: Row, folders: dict[str, Path]) -> str:
    """The data go in as gzip in base64: a third of the size, and no character of it is markup."""
    data = json.dumps(contents, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    # A file's name may hold bytes that are no UTF-8.
    packed = gzip.compress(data.encode(errors="replace"), compresslevel=6, mtime=0)
    templates = Environment(
        loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined
    )
    html = templates.get_template(template).render(
        contents, data=b64encode(packed).decode(), imports={"imports": _modules(folders)}
    )
    return html.encode(errors="replace").decode()


def _modules(folders: dict[str, Path]) -> dict[str, str]:
    """An import map from each module's name to its text, so that no bundler is needed."""
    return {
        f"{name}/{path.name}": _SCRIPT_URL + b64encode(path.read_bytes()).decode()
        for name, folder in folders.items()
        for path in sorted(folder.glob("*.js"))
    }
