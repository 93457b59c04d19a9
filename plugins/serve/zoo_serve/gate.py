"""Decides who may ask at all."""

import re
from hmac import compare_digest

from starlette.types import ASGIApp, Receive, Scope, Send

from zoo_serve.wire import refusal

_LOOPBACK = re.compile(rb"(?:localhost\.?|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?", re.IGNORECASE)
#: These hold nothing about the models. The page asks for the token when it needs it.
_PUBLIC = re.compile(r"/|/health|/page/\w+\.\w+")


class Gate:
    """With a token, the token decides. With none, only this machine's own pages and programs may.

    A web page elsewhere can make a browser call loopback, under its own Host or with its Origin.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token.encode() if token else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        objection = scope["type"] == "http" and self._objection(scope)
        handler = refusal(scope["path"], *objection) if objection else self._app
        await handler(scope, receive, send)

    def _objection(self, scope: Scope) -> tuple[int, str] | None:
        headers = dict(scope["headers"])
        if self._token:
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            is_known = scheme.lower() == b"bearer" and compare_digest(given.strip(), self._token)
            if not (is_known or _PUBLIC.fullmatch(scope["path"])):
                return 401, "Send the server's token, as `Authorization: Bearer TOKEN`."
            return None
        if not _LOOPBACK.fullmatch(host := headers.get(b"host", b"")):
            return 403, "This server answers only as localhost. Behind a proxy, give it a token."
        if headers.get(b"origin", b"http://" + host) != b"http://" + host:
            return 403, "This server takes no requests from other sites' pages."
        return None
