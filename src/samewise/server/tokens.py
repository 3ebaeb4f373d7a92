"""The file that says who may use a server. It holds only a hash of each token."""

import hashlib
import os
import secrets
import tomllib
from pathlib import Path
from typing import Annotated, Literal

import tomli_w
from pydantic import Field, TypeAdapter, ValidationError

from samewise.schema.errors import OutputError, SettingsError
from samewise.schema.strict import Strict


class Holder(Strict):
    access: Literal["read", "write"]
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


_HOLDERS = TypeAdapter(dict[str, Holder])


def digest_of(token: str) -> str:
    """Tokens are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def read_holders(path: Path) -> dict[str, Holder]:
    """By name."""
    try:
        return _HOLDERS.validate_python(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}; `samewise token` creates one") from error
    except ValueError as error:
        fault = error.errors()[0] if isinstance(error, ValidationError) else None
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" if fault else error
        raise SettingsError(f"{path} is not a file of tokens ({cause})") from error


def token(name: str, tokens: str | Path, *, write: bool = False) -> str:
    """Make a token for `serve`, in place of any that this name has. It is not shown again.

    Args:
        name: Whom the log names for the changes that are made with it.
        tokens: The file to enter it in.
        write: Let it change the workspace, and not only read.
    """
    if not (name := name.strip()) or not name.isprintable():
        raise SettingsError("a token's name must be printable and not blank")
    path, secret = Path(tokens).resolve(), f"sw_{secrets.token_urlsafe(32)}"
    holders = read_holders(path) if path.exists() else {}
    holders[name] = Holder(access="write" if write else "read", sha256=digest_of(secret))
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(tomli_w.dumps(_HOLDERS.dump_python(holders)), "utf-8")
        draft.replace(path)
    except OSError as error:
        raise OutputError(f"{tokens}: {error.strerror}") from error
    return secret
