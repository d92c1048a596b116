"""`udshape serve`: the page on which to ask questions."""

import threading
from typing import Any

from udshape.cli.flags import command
from udshape.corpora.options import GROUPING
from udshape.errors import require, require_counts
from udshape.progress import log
from udshape.render.text import write_result


@command(GROUPING)
def serve(
    files: list[str], port: int = 0, time_limit: int = 60, browser: bool = True, **options: Any
) -> None:
    """Ask questions of the corpora in your browser. Nothing leaves this machine.

    Args:
        port (N): The port to listen on. With 0, a free one is taken.
        time_limit (SECONDS): The time after which a question is stopped.
        browser: Open the page in a browser, or only print its address.
    """
    require("flask", "udshape serve")
    require_counts(time_limit=time_limit)
    import webbrowser

    from udshape.app import server

    def announce(address: str, once: str) -> None:
        log.info("Open this address in a browser, and keep it to yourself. Ctrl-C stops the page.")
        write_result(f"{address}\n")
        if browser:
            threading.Thread(target=webbrowser.open, args=[once], daemon=True).start()

    server.serve(files, options, port, time_limit, announce)
