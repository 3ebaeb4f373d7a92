"""The commands that work on the graph of a workspace."""

from pathlib import Path
from typing import Annotated

import typer

import samewise
from samewise.cli.options import DEFAULT_DB, Config, Db, Json
from samewise.cli.terminal import ProgressLines

app = typer.Typer()


@app.command()
def ubo(
    reference: Annotated[
        str | None, typer.Argument(metavar="[REF_OR_ENTITY]", help="A company.", show_default=False)
    ] = None,
    db: Db = DEFAULT_DB,
    every: Annotated[
        bool, typer.Option("--all", help="Every company, as when none is named.")
    ] = False,
    threshold: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="What makes an owner [default: 25].")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="A threshold of 10%.")] = False,
    depth: Annotated[
        int | None, typer.Option(metavar="N", help="The most links to follow [default: 10].")
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="The day to answer for.")
    ] = None,
    paths: Annotated[
        int | None, typer.Option(metavar="N", help="The most paths to give for an owner.")
    ] = None,
    config: Config = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="OUT", help="A folder for CSV files.")
    ] = None,
    risk: Annotated[
        bool, typer.Option("--risk", help="With --json: companies, with scores, flags and owners.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Find the beneficial owners of a company, or of all, and flag risks.

    Example: samewise ubo register:17 --db crm.db
    """
    if every and reference is not None:
        raise typer.BadParameter("name a company or give --all, not both")
    with samewise.Workspace(db, progress=ProgressLines()) as workspace:
        found = workspace.ubo(
            reference, threshold=threshold, strict=strict, depth=depth, as_of=as_of, paths=paths,
            config=config, folder=out,
        )  # fmt: skip
    from samewise.cli import ownership_views

    if as_json:
        ownership_views.print_as_json(found, by_company=risk)
    elif reference is None:
        ownership_views.print_overview(found, out)
    else:
        ownership_views.print_company(found)


@app.command()
def sync(
    uri: Annotated[str, typer.Argument(help="Such as bolt://localhost:7687.")],
    db: Db = DEFAULT_DB,
    database: Annotated[
        str | None, typer.Option(metavar="NAME", help="If not the server's default.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Write everything anew.")] = False,
    as_json: Json = False,
) -> None:
    """Bring a Neo4j database up to date. The login is in NEO4J_USERNAME and NEO4J_PASSWORD.

    Example: samewise sync bolt://localhost:7687 --db crm.db
    """
    with samewise.Workspace(db, progress=ProgressLines()) as workspace:
        synced = workspace.sync(uri, database=database, full=full)
    from samewise.cli import printing

    if as_json:
        return printing.print_json(synced)
    return printing.say(
        f"Entities written: {synced.entities:,}. Retired: {synced.retired:,}. Relationships "
        f"written: {synced.relationships:,}. Up to date with event {synced.event}.",
        "bold",
    )
