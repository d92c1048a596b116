"""Starting the app on this machine alone."""

import logging
import socket
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from werkzeug.serving import make_server

from udshape.app.asking import Asking
from udshape.app.guard import HOST, Guard
from udshape.app.routes import routes
from udshape.app.served import Served
from udshape.app.worker import Worker
from udshape.errors import UdshapeError

# The page may change these, so they only fill its form.
FILLS_THE_FORM = ("by", "merge", "against", "pair_by", "where")


def serve(
    files: Sequence[str],
    options: Mapping[str, Any],
    port: int,
    time_limit: float,
    on_ready: Callable[[str, str], None],
) -> None:
    """Until Ctrl-C. `on_ready` is given the page's address, and one that leads there once."""
    with _listening(port) as listener:  # before the reading, which may be long
        start = {name: options[name] for name in FILLS_THE_FORM if name in options}
        served = Served(files, {n: value for n, value in options.items() if n not in start})
        asking, worker = Asking(served, start), Worker(time_limit)
        guard = Guard(routes(asking, worker))
        logging.getLogger("werkzeug").setLevel(logging.ERROR)  # its lines would hold the token
        port = listener.getsockname()[1]
        server = make_server(HOST, port, guard, threaded=True, fd=listener.fileno())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with suppress(KeyboardInterrupt):
            on_ready(*(f"http://{HOST}:{port}/{each}/" for each in (guard.token, guard.ticket)))
            worker.work_forever()


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise UdshapeError(
            f"Port {port} cannot be used: {getattr(error, 'strerror', error)}. "
            "Name another, or leave out --port to take a free one."
        ) from None
