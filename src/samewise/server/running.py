"""Open a workspace to browsers and programs."""

import os
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from samewise.api.workspace import Workspace
from samewise.schema.errors import ServiceError
from samewise.schema.progress import Progress, silent
from samewise.server.access import Access
from samewise.workspace.operation import login_name

if TYPE_CHECKING:
    from fastapi import FastAPI
    from uvicorn import Server


_EXTRA = "fastapi", "uvicorn", "httptools", "python_multipart"
_SECONDS_TO_FINISH = 30  # for the requests that are under way when the server is stopped


def listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise ServiceError(
            f"cannot listen on {host} port {port}: {cause}. Choose another --port or --host"
        ) from error
    # Connections inherit this. Without it, an answer waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: "FastAPI") -> "Server":
    import uvicorn

    settings = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # addresses can hold names and tokens
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    settings.load()
    return uvicorn.Server(settings)


def serve(
    db: str | os.PathLike[str] = "samewise.db",
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    tokens: str | Path | None = None,
    allow_hosts: Iterable[str] = (),
    allow_origins: Iterable[str] = (),
    user: str | None = None,
    progress: Progress = silent,
    ready: Callable[[str], None] = silent,
) -> None:
    """Run the web app and the HTTP API until the process is interrupted.

    Args:
        host: Any address but loopback needs `tokens`.
        port: 0 takes a free one.
        tokens: A file that `token` has written. Then every request needs one of its tokens.
        allow_hosts: The names that a proxy reaches it by.
        allow_origins: Websites that may read, such as OpenRefine's.
        user: Whom the log names when there are no tokens; by default the login name.
        ready: Called with the server's address, once it answers.
    """
    if not all(map(find_spec, _EXTRA)):
        raise ServiceError("`serve` needs the extra `server`: pip install '.[server]' in a clone")
    access = Access(
        host, user=user or login_name(), tokens=tokens, allow_hosts=allow_hosts,
        allow_origins=allow_origins,
    )  # fmt: skip
    with listening(host, port) as listener, Workspace(db) as workspace:
        with workspace.snapshot():  # fails before the slow imports, if there is no workspace
            from samewise.server.warming import warmed_app
        with warmed_app(workspace, access, progress) as app, suppress(KeyboardInterrupt):
            server = server_for(app)
            ready(_address_of(listener))
            server.run([listener])
