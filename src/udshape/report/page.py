"""The template, the styles, the script and the data, packed into one file."""

import gzip
import json
from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_FOLDER = Path(__file__).parent
_SCRIPT_URL = "data:text/javascript;base64,"


def page(contents: dict[str, Any]) -> str:
    """The data go in as gzip in base64: a third of the size, and no character of it is markup."""
    data = json.dumps(contents, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    # A file's name may hold bytes that are no UTF-8.
    packed = gzip.compress(data.encode(errors="replace"), compresslevel=6, mtime=0)
    templates = Environment(
        loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined
    )
    html = templates.get_template("page.html").render(
        names=[corpus["name"] for corpus in contents["corpora"]],
        title=contents["title"],
        data=b64encode(packed).decode(),
        imports={"imports": _modules()},
    )
    return html.encode(errors="replace").decode()


def _modules() -> dict[str, str]:
    """An import map from each module's name to its text, so that no bundler is needed."""
    return {
        f"report/{path.name}": _SCRIPT_URL + b64encode(path.read_bytes()).decode()
        for path in sorted(_FOLDER.glob("script/*.js"))
    }
