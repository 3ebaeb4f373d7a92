"""Download data sets from a Socrata portal, page by page, so that a download can resume."""

import datetime as dt
import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import urlencode

import polars as pl
import urllib3

from samewise.connectors.http import Server
from samewise.schema.errors import OutputError, ServiceError
from samewise.schema.progress import Progress
from samewise.schema.sweep import Download

PAGE_ROWS = 50_000  # the most that every version of the API gives
RETRIES = urllib3.Retry(
    total=8,
    connect=3,
    status_forcelist=(202, 429, 500, 502, 503, 504),
    backoff_factor=1,
    backoff_max=60,
)
_MOST_RESTARTS = 2


@dataclass(frozen=True)
class Fetched:
    file: str
    rows: int | None  # None if the folder already had it


@dataclass(frozen=True)
class _Position:
    """How far the partial file is known to be good."""

    source: str
    where: str | None
    version: str | None = None  # the data set's, as the portal names it
    header: str = ""
    rows: int = 0
    size: int = 0


class _Page(NamedTuple):
    header: bytes
    body: bytes
    rows: int
    version: str | None


def _resumed(part: Path, note: Path, fresh: _Position) -> _Position:
    try:
        position = _Position(**json.loads(note.read_text(encoding="utf-8")))
        is_usable = position.source == fresh.source and position.size <= part.stat().st_size
    except OSError, ValueError, TypeError:
        return fresh
    return position if is_usable else fresh


def _append(part: Path, note: Path, position: _Position, page: _Page) -> _Position:
    """Whatever an interrupted run wrote past its position is cut off first."""
    with part.open("ab") as file:
        file.truncate(position.size)
        size = position.size + file.write((b"" if position.size else page.header) + page.body)
        file.flush()
        os.fsync(file.fileno())
    position = replace(
        position,
        version=page.version,
        header=page.header.decode(),
        rows=position.rows + page.rows,
        size=size,
    )
    draft = note.with_suffix(".new")
    draft.write_text(json.dumps(asdict(position)), encoding="utf-8")
    draft.replace(note)
    return position


class Socrata:
    def __init__(self, url: str, token: str | None, progress: Progress) -> None:
        self._server = Server(url, {"X-App-Token": token.strip()} if token else {}, RETRIES)
        self._progress = progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def _page(self, path: str, position: _Position) -> _Page:
        """Only `:id` gives an order that holds from page to page."""
        query = {"$order": ":id", "$limit": PAGE_ROWS, "$offset": position.rows}
        query |= {"$where": position.where} if position.where else {}
        response = self._server.request("GET", f"{path}?{urlencode(query)}")
        header, _, body = response.data.partition(b"\n")
        body += b"\n" * (not body.endswith(b"\n") and bool(body))
        not_csv = ServiceError(f"{position.source} gave a page that is not CSV")
        if header.lstrip().startswith((b"<", b"{", b"[")):
            raise not_csv
        try:  # cells may hold line breaks, so only parsing counts the rows
            rows = pl.read_csv(response.data, infer_schema=False).height if body.strip() else 0
        except pl.exceptions.PolarsError as error:
            raise not_csv from error
        return _Page(header + b"\n", body, rows, response.headers.get("Last-Modified"))

    def _pages(self, path: str, target: Path, fresh: _Position) -> int:
        """Goes on to an empty page, since a portal may give fewer rows than were asked for."""
        part, note = (target.with_name(f".{target.name}.{end}") for end in ("part", "json"))
        position, restarts = _resumed(part, note, fresh), 0
        while True:
            page = self._page(path, position)
            has_other_columns = page.rows and page.header.decode() != position.header
            if position.size and (page.version != position.version or has_other_columns):
                if (restarts := restarts + 1) > _MOST_RESTARTS:
                    raise ServiceError(f"{fresh.source} keeps changing; fetch it later")
                self._progress(f"{target.name} has changed on the portal, so it starts again")
                position = fresh
            elif page.rows or not position.size:
                position = _append(part, note, position, page)
                self._progress(f"{target.name}: {position.rows:,} rows")
            else:
                os.truncate(part, position.size)
                part.replace(target)
                note.unlink()
                return position.rows

    def download(self, wanted: Download, recent_days: int, target: Path, refresh: bool) -> Fetched:
        """`target` appears only when it is whole."""
        if (
            target.exists()
            and not refresh
            and not target.with_name(f".{target.name}.json").exists()
        ):
            return Fetched(target.name, None)
        path, since = f"/resource/{wanted.id}.csv", dt.date.today() - dt.timedelta(recent_days)
        where = (
            wanted.recent_by and f"{wanted.recent_by} > '{since:%Y%m%d}'"
        )  # dates are text there
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            rows = self._pages(path, target, _Position(self._server.url + path, where))
        except OSError as error:
            raise OutputError(f"cannot write {target}: {error.strerror}") from error
        except ServiceError as error:
            raise ServiceError(f"{error}. The same command resumes the download") from error
        return Fetched(target.name, rows)
