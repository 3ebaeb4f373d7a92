"""The commands that open a workspace to browsers and programs."""

import gc
import json
import signal
from pathlib import Path
from typing import Annotated, Any

import typer

import samewise
from samewise.cli.options import DEFAULT_DB, Config, Confirm, Db, Json, Preset, User
from samewise.cli.process import return_freed_memory_regularly, share_one_heap
from samewise.cli.terminal import ProgressLines, printable

app = typer.Typer()


def _load(files: list[Path], db: str, user: str | None, quietly: bool, **options: Any) -> None:
    for path in files:
        if path.suffix == ".db":
            raise samewise.InputError(f"name a workspace with --db: samewise serve --db {path}")
        if (path / "clusters.csv").is_file():
            raise samewise.InputError(f"{path} holds results; name the files that were resolved")
    with samewise.Workspace(db, user=user, progress=ProgressLines()) as workspace:
        report = workspace.load(*files, **options)
    if not quietly:
        from samewise.cli import workspace_views

        workspace_views.print_report(report)


@app.command()
def serve(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE...]", help="Files to load first.")
    ] = None,
    db: Db = DEFAULT_DB,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65_535, help="0 takes a free one.")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs --tokens.")
    ] = "127.0.0.1",
    tokens: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Let in only the holders of these.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name that the server is reached by. May be repeated."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="A website that may read. May be repeated."),
    ] = None,
    preset: Preset = None,
    config: Config = None,
    confirm: Confirm = False,
    user: User = None,
    as_json: Json = False,
) -> None:
    """Review and browse a workspace in the browser, and match records over HTTP.

    Example: samewise serve --db crm.db
    """

    def ready(address: str) -> None:
        gc.freeze()  # no request then waits for a pass over everything that was loaded
        return_freed_memory_regularly()
        said = f"Open {address} to review and browse. The API is at /docs. Ctrl-C stops it."
        typer.echo(json.dumps({"url": address}) if as_json else said)

    share_one_heap()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the workspace is closed
    if files:
        _load(files, db, user, as_json, preset=preset, config=config, confirm=confirm)
    elif preset or config:
        raise typer.BadParameter("--preset and --config go with files to load; see `rebuild`")
    samewise.serve(
        db, host=host, port=port, tokens=tokens, allow_hosts=allow_host or (),
        allow_origins=allow_origin or (), user=user, progress=ProgressLines(), ready=ready,
    )  # fmt: skip


@app.command()
def token(
    name: Annotated[str, typer.Argument(help="Whom the log names for its changes.")],
    tokens: Annotated[Path, typer.Option(metavar="FILE", help="The file to enter it in.")],
    write: Annotated[bool, typer.Option("--write", help="Let it make changes too.")] = False,
    as_json: Json = False,
) -> None:
    """Make a token for `serve`, in place of any that this name has.

    Example: samewise token ann --tokens tokens.toml --write
    """
    secret = samewise.token(name, tokens, write=write)
    typer.echo(json.dumps({"token": secret}) if as_json else secret)
    may = "read and write" if write else "read"
    typer.echo(printable(f"With this, {name} may {may}. It is not shown again."), err=True)
