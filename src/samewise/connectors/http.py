"""One HTTP server that the user named."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.request import getproxies, proxy_bypass

import urllib3

from samewise.schema.errors import InputError, ServiceError

_TIMEOUT = urllib3.Timeout(connect=20, read=300)
_LONGEST_CAUSE = 300


def cause_in(error: Any) -> str:
    """The words of a server's JSON error."""
    while isinstance(error, dict):
        names = (name for name in ("reason", "message", "error") if error.get(name))
        error = error.get(next(names, ""), json.dumps(error))
    return str(error)[:_LONGEST_CAUSE]


class Server:
    """Follows no redirect, so that a login or token goes nowhere else."""

    def __init__(self, url: str, headers: Mapping[str, str], retries: urllib3.Retry) -> None:
        try:
            parts = urllib3.util.parse_url(url)
        except urllib3.exceptions.LocationParseError:
            parts = urllib3.util.Url()
        if "@" in url:
            raise InputError("give the login in the environment, and not in the URL")
        if parts.scheme not in ("http", "https") or not parts.host or parts.query:
            raise InputError(f"{url!r} is no address such as https://example.org:9200")
        if not all(text.isascii() and text.isprintable() for text in headers.values()):
            raise InputError("the token or key has characters that cannot be sent")
        self.url, self._headers = url.rstrip("/"), {"Accept-Encoding": "gzip", **headers}
        proxy = None if proxy_bypass(parts.netloc or "") else getproxies().get(parts.scheme)
        options: dict[str, Any] = {"retries": retries, "timeout": _TIMEOUT}
        self._pool = (
            urllib3.ProxyManager(proxy, **options) if proxy else urllib3.PoolManager(**options)
        )

    def close(self) -> None:
        self._pool.clear()

    def request(
        self, method: str, path: str, body: bytes | None = None,
        content_type: str = "application/json", also: tuple[int, ...] = (),
    ) -> urllib3.BaseHTTPResponse:  # fmt: skip
        """Raises unless the status is 200, or one of `also`."""
        headers = self._headers | ({"Content-Type": content_type} if body else {})
        place = self.url + path.partition("?")[0]
        try:
            response = self._pool.urlopen(
                method, self.url + path, body=body, headers=headers, redirect=False
            )
        except urllib3.exceptions.HTTPError as error:
            cause = str(getattr(error, "reason", None) or error).rpartition("): ")[2]
            raise ServiceError(f"{place}: {cause}") from error
        if response.status not in (200, *also):
            try:
                cause = cause_in(response.json())
            except ValueError:
                cause = response.headers.get("Location") or response.reason or ""
            raise ServiceError(f"{place} answered {response.status}: {cause}")
        return response
