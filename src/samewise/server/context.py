"""What a route can ask for: the workspace, to read or to change, and who is calling."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, cast

from fastapi import Depends, HTTPException, Request

from samewise.api.workspace import Workspace
from samewise.server.access import Caller
from samewise.server.limits import MAX_WAITING_CHANGES


class Turns:
    """Changes wait here, in order. In threads, they would leave none for the readers."""

    def __init__(self) -> None:
        self._lock, self._waiting = asyncio.Lock(), 0

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        if self._waiting >= MAX_WAITING_CHANGES:
            message = f"{MAX_WAITING_CHANGES} changes are waiting already; send records in batches"
            raise HTTPException(429, message, {"Retry-After": "5"})
        self._waiting += 1
        try:
            async with self._lock:
                yield
        finally:
            self._waiting -= 1


async def _reader(request: Request) -> Workspace:
    return cast(Workspace, request.app.state.workspace)


async def _caller(request: Request) -> Caller:
    return cast(Caller, request.state.caller)


Reader = Annotated[Workspace, Depends(_reader)]
CurrentCaller = Annotated[Caller, Depends(_caller)]


async def _writer(
    request: Request, workspace: Reader, caller: CurrentCaller
) -> AsyncIterator[Workspace]:
    if not caller.may_write:
        raise HTTPException(403, "this access is read-only")
    async with request.app.state.turns.take():
        yield workspace.as_user(caller.name)


Writer = Annotated[Workspace, Depends(_writer, scope="function")]
