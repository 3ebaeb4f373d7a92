"""Check every request before it reaches a route: its host, its origin, its token and its size."""

import base64
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from samewise.server.access import Access, Caller
from samewise.server.errors import refusal
from samewise.server.limits import MAX_BODY_BYTES

_OPEN_PATHS = "/static/", "/sign-in", "/healthz", "/readyz"  # these tell nothing of the data
_FRAMED_PATH = "/reconcile/preview"
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors {}"
_SAFE_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
]


def cookie_name(request: Request) -> str:
    """Browsers share cookies between the ports of a host."""
    return f"samewise{(request.scope.get('server') or ('', ''))[1]}"


def _token_in(request: Request) -> str | None:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).decode().rpartition(":")[2]
    return credentials.strip() or request.query_params.get("api_key")


def _too_large() -> HTTPException:
    return HTTPException(413, f"a request may have at most {MAX_BODY_BYTES:,} bytes")


async def _with_body_read(request: Request) -> Receive:
    """Counts the bytes too, since a client need not say how many there are."""
    stated = request.headers.get("content-length", "")
    if stated.isdecimal() and int(stated[:20]) > MAX_BODY_BYTES:
        raise _too_large()
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise _too_large()
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    return receive


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    def _is_from_elsewhere(self, request: Request) -> bool:
        """Whether an allowed website sent it. Any other may only link to a page."""
        headers, path = request.headers, request.scope["path"]
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if origin in self._access.origins:
            return True
        is_own = origin is None or origin.partition("://")[2] == headers["host"].lower()
        if is_own and site in (None, "same-origin", "none"):
            return False
        is_framed = path == _FRAMED_PATH and bool(self._access.origins)
        is_shown = headers.get("sec-fetch-dest") == "document" or is_framed
        if origin is None and request.method == "GET" and is_shown:
            return False
        raise HTTPException(403, "other websites may not use this server; see --allow-origin")

    def _caller(self, request: Request, is_from_elsewhere: bool) -> Caller | None:
        access = self._access
        if access.anyone:
            caller: Caller | None = access.anyone
        elif token := _token_in(request):
            caller = access.by_token(token)
        else:
            caller = access.by_cookie(request.cookies.get(cookie_name(request), ""))
        return caller._replace(may_write=False) if caller and is_from_elsewhere else caller

    def _admit(self, request: Request) -> None:
        scope, request.state.caller = request.scope, None
        if not self._access.answers_to(request.headers.get("host", "")):
            raise HTTPException(400, "this server does not answer to that name; see --allow-host")
        request.state.caller = self._caller(request, self._is_from_elsewhere(request))
        if request.state.caller is None and not scope["path"].startswith(_OPEN_PATHS):
            raise HTTPException(
                401, "this server needs a token that it knows", {"WWW-Authenticate": "Bearer"}
            )
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            raise HTTPException(400, "an address cannot hold a NUL character")

    def _with_safe_headers(self, path: str, send: Send) -> Send:
        framers = self._access.origins if path == _FRAMED_PATH else []
        policy = _POLICY.format(" ".join(framers) or "'none'")

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_SAFE_HEADERS]
                headers = MutableHeaders(scope=message)
                headers.setdefault("content-security-policy", policy)
                headers["cache-control"] = "no-cache" if path.startswith("/static/") else "no-store"
            await send(message)

        return send_safely

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, send = Request(scope, receive), self._with_safe_headers(scope["path"], send)
        try:
            self._admit(request)
            receive = await _with_body_read(request)
        except HTTPException as error:
            return await refusal(request, error)(scope, receive, send)
        except ClientDisconnect:
            return None
        return await self._app(scope, receive, send)
