"""Who may use the app. Every request passes here before any route sees it."""

import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.utils import redirect

HOST = "127.0.0.1"
_REFUSAL = (
    "This address does not open udshape. Use the one that `udshape serve` printed when it last "
    "started.\n\nTo ask a question of an earlier run again, paste its address into the box for "
    "the request.\n"
)


class Guard:
    """The app lives under /TOKEN/, so that the page's own addresses all carry the token.

    A cookie would not do, since browsers send it to every port of the machine.

    Other users can read the arguments with which a browser is started. So that browser is given
    the `ticket`, which leads to the token once.
    """

    def __init__(self, app: WSGIApplication) -> None:
        self._app = app
        self.token, self.ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._unused = [self.ticket]

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        request = Request(environ, shallow=True)
        given, slash, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if _is_own(request):
            if _same(given, self.token) and slash:
                inner = environ | {"SCRIPT_NAME": f"/{self.token}", "PATH_INFO": f"/{rest}"}
                return self._app(inner, start)
            if _same(given, self.token) or self._takes_ticket(given):
                return redirect(f"/{self.token}/", 303)(environ, start)
        return Response(_REFUSAL, 403)(environ, start)

    def _takes_ticket(self, given: str) -> bool:
        try:
            return _same(given, self.ticket) and bool(self._unused.pop())
        except IndexError:
            return False


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _is_own(request: Request) -> bool:
    """Another site's page may name this port, or give its own name this machine's address."""
    host, port = request.headers.get("Host"), request.environ["SERVER_PORT"]
    if host not in (f"{HOST}:{port}", f"localhost:{port}"):
        return False
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        return False
    # A script or a picture is fetched with no Origin. A link that the user follows is welcome.
    is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    return is_link or request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
