"""Who may reach the server, and who a request is from."""

import hmac
import ipaddress
import logging
import secrets
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from samewise.schema.errors import SettingsError
from samewise.server.tokens import digest_of, read_holders

_USUAL_PORTS = {"http": 80, "https": 443}


class Caller(NamedTuple):
    name: str
    may_write: bool
    has_token: bool


def host_name(authority: str) -> str | None:
    """Of a Host header: without its port or brackets, and in lower case."""
    with suppress(ValueError):
        return None if "@" in authority else urlsplit(f"//{authority}").hostname
    return None


def is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(name).is_loopback
    return name.lower() == "localhost"


def _origin(address: str) -> str:
    """As browsers write it."""
    with suppress(ValueError):
        url = urlsplit(address.strip().lower())
        if url.scheme in _USUAL_PORTS and url.hostname and "*" not in url.netloc:
            return f"{url.scheme}://{url.netloc.removesuffix(f':{_USUAL_PORTS[url.scheme]}')}"
    raise SettingsError(f"{address!r} is no origin; write one such as http://127.0.0.1:3333")


@lru_cache(1)
def _warn_once(message: str) -> None:
    logging.getLogger("samewise").warning(message)


class Access:
    """The arguments are those of `serve`."""

    def __init__(
        self,
        host: str = "127.0.0.1",
        *,
        user: str = "operator",
        tokens: str | Path | None = None,
        allow_hosts: Iterable[str] = (),
        allow_origins: Iterable[str] = (),
    ) -> None:
        self._is_local, self._hosts = is_loopback(host), set(map(host_name, allow_hosts))
        if tokens is None and (self._hosts or not self._is_local):
            raise SettingsError(
                "other machines could reach this server, so it needs tokens. Make one with "
                "`samewise token NAME --tokens tokens.toml --write`, and add --tokens tokens.toml"
            )
        self.origins = sorted(set(map(_origin, allow_origins)))
        self.anyone = None if tokens else Caller(user, may_write=True, has_token=False)
        self._path, self._version = tokens and Path(tokens), (0, 0, 0)
        self._callers: dict[str, Caller] = {}  # by their token's hash, and by their cookie
        self._cookie_key = secrets.token_bytes(32)
        if self._path and not read_holders(self._path):
            raise SettingsError(f"{tokens} has no tokens; `samewise token` adds one")

    def answers_to(self, authority: str) -> bool:
        """A website can point its own name at this machine. It cannot guess a token, though."""
        if (name := host_name(authority)) is None:
            return False
        return is_loopback(name) or name in self._hosts or not (self._is_local or self._hosts)

    def _cookie(self, digest: str) -> str:
        return "c" + hmac.digest(self._cookie_key, digest.encode(), "sha256").hex()

    def _current_callers(self) -> dict[str, Caller]:
        """Edits to the file count at once. While it cannot be read, nobody gets in."""
        if not self._path:
            return {}
        try:
            status = self._path.stat()
            if (version := (status.st_ino, status.st_mtime_ns, status.st_size)) != self._version:
                self._callers = {
                    key: Caller(name, holder.access == "write", has_token=True)
                    for name, holder in read_holders(self._path).items()
                    for key in (holder.sha256, self._cookie(holder.sha256))
                }
                self._version = version
        except (OSError, SettingsError) as error:
            _warn_once(f"Nobody gets in until this is mended: {error}")
            return {}
        return self._callers

    def by_token(self, token: str) -> Caller | None:
        return self._current_callers().get(digest_of(token))

    def by_cookie(self, cookie: str) -> Caller | None:
        is_cookie = len(cookie) == len(self._cookie(""))  # a hash from the file is none
        return self._current_callers().get(cookie) if is_cookie else None

    def cookie_for(self, token: str) -> str:
        """It stands for the token until the server stops."""
        return self._cookie(digest_of(token))
