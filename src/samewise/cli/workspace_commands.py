"""The commands that work on a workspace."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import samewise
from samewise.cli.options import (
    DEFAULT_DB,
    Budget,
    Config,
    Confirm,
    Db,
    Files,
    Json,
    Out,
    Preset,
    User,
    Why,
)
from samewise.cli.terminal import ProgressLines

if TYPE_CHECKING:
    from samewise import Report, Workspace

app = typer.Typer()

Record = Annotated[str, typer.Argument(metavar="REF", help="A record, as SOURCE:ID.")]
Mutation = Annotated[int, typer.Argument(help="Its number in `queue`.")]

_LATEST_EVENTS = 50


def _open(db: str, user: str | None = None) -> Workspace:
    return samewise.Workspace(db, user=user, progress=ProgressLines())


def _change(db: str, user: str | None, as_json: bool, act: Callable[[Workspace], Report]) -> None:
    with _open(db, user) as workspace:
        report = act(workspace)
    from samewise.cli import printing, workspace_views

    (printing.print_json if as_json else workspace_views.print_report)(report)


@app.command()
def load(
    files: Files,
    db: Db = DEFAULT_DB,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="The source, if not the file's name.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove the records that the source no longer has.")
    ] = False,
    confirm: Confirm = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would change.")
    ] = False,
    preset: Preset = None,
    config: Config = None,
    user: User = None,
    why: Why = None,
    as_json: Json = False,
) -> None:
    """Add and update records in a workspace.

    Example: samewise load customers_0102.csv --source customers --db crm.db
    """

    def act(workspace: Workspace) -> Report:
        return workspace.load(
            *files, source=source, replace=replace, confirm=confirm, dry_run=dry_run,
            preset=preset, config=config, why=why,
        )  # fmt: skip

    _change(db, user, as_json, act)


@app.command()
def export(
    out: Out,
    db: Db = DEFAULT_DB,
    format: Annotated[
        str, typer.Option("--format", metavar="NAME", help="csv, ftm, bods or nomenklatura.")
    ] = "csv",
    as_json: Json = False,
) -> None:
    """Write a workspace's result files.

    Example: samewise export --db crm.db -o out
    """
    with _open(db) as workspace:
        found = workspace.export(out, format=format)
    from samewise.cli import printing, workspace_views

    if as_json:
        printing.print_json(found.summary)
    else:
        workspace_views.print_export(found.summary, out)


@app.command()
def show(
    reference: Annotated[
        str, typer.Argument(metavar="REF_OR_ENTITY", help="SOURCE:ID or an entity id.")
    ],
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Show an entity: its golden values, claims and history.

    Example: samewise show customers:17 --db crm.db
    """
    with _open(db) as workspace:
        entity = workspace.show(reference)
    from samewise.cli import printing, workspace_views

    (printing.print_json if as_json else workspace_views.print_entity)(entity)


@app.command()
def log(
    db: Db = DEFAULT_DB,
    after: Annotated[
        int | None, typer.Option(metavar="EVENT", help="A cursor: the last event that was read.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="At most this many events.")
    ] = None,
    entity: Annotated[
        str | None, typer.Option(metavar="REF_OR_ENTITY", help="Only one entity's events.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List changes: the latest, or those after a cursor.

    Example: samewise log --db crm.db --after 120 --json
    """
    from samewise.cli import workspace_views

    with _open(db) as workspace:
        if after is None and not as_json:
            latest = workspace.log(None, _LATEST_EVENTS if limit is None else limit, entity=entity)
            workspace_views.print_events(latest)
        else:
            workspace_views.print_feed(workspace, after or 0, limit, entity, as_json)


@app.command()
def queue(
    db: Db = DEFAULT_DB,
    limit: Annotated[int, typer.Option(metavar="N", help="At most this many of each.")] = 20,
    as_json: Json = False,
) -> None:
    """List review tasks, conflicts, held mutations and gaps.

    Example: samewise queue --db crm.db
    """
    with _open(db) as workspace:
        waiting = workspace.queue(limit)
    from samewise.cli import printing, workspace_views

    (printing.print_json if as_json else workspace_views.print_queue)(waiting)


@app.command()
def decide(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="REF REF same|different|unsure", show_default=False),
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="A review.csv, or judgements.")
    ] = None,
    db: Db = DEFAULT_DB,
    user: User = None,
    why: Why = None,
    as_json: Json = False,
) -> None:
    """Decide whether two records are the same.

    Example: samewise decide customers:17 partners:4 same --db crm.db
    """
    if file and not words:
        return _change(db, user, as_json, lambda own: own.import_decisions(file, why=why))
    if file or not words or len(words) != 3:
        raise typer.BadParameter("give two records and same, different or unsure; or only --file")
    left, right, decision = words
    return _change(db, user, as_json, lambda own: own.decide(left, right, decision, why=why))


@app.command()
def adjudicate(
    db: Db = DEFAULT_DB,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count the calls.")] = False,
    budget: Budget = None,
    user: User = None,
    why: Why = None,
    as_json: Json = False,
) -> None:
    """Send the review tasks to the LLM, and follow its verdicts.

    Example: samewise adjudicate --db crm.db --dry-run
    """
    _change(db, user, as_json, lambda ws: ws.adjudicate(dry_run=dry_run, budget=budget, why=why))


@app.command()
def undo(
    event: Annotated[int, typer.Argument(help="Its number in `log`.")],
    db: Db = DEFAULT_DB,
    user: User = None,
    why: Why = None,
    as_json: Json = False,
) -> None:
    """Reverse a merge or a decision.

    Example: samewise undo 120 --db crm.db
    """
    _change(db, user, as_json, lambda workspace: workspace.undo(event, why=why))


@app.command()
def rekey(
    old: Annotated[str, typer.Argument(help="A record, as SOURCE:ID.")],
    new: Annotated[str, typer.Argument(help="Its new id, or SOURCE:ID.")],
    db: Db = DEFAULT_DB,
    user: User = None,
    why: Why = None,
    as_json: Json = False,
) -> None:
    """Say that a record has a new id.

    Example: samewise rekey customers:17 customers:C-0017 --db crm.db
    """
    _change(db, user, as_json, lambda workspace: workspace.rekey(old, new, why=why))


@app.command()
def pick(
    record: Record,
    field: Annotated[str, typer.Argument(help="The field in conflict, or share.")],
    db: Db = DEFAULT_DB,
    user: User = None,
    why: Why = None,
    as_json: Json = False,
) -> None:
    """Settle a conflict in favour of one record's value.

    Example: samewise pick register:17 address --db crm.db
    """
    _change(db, user, as_json, lambda workspace: workspace.pick(record, field, why=why))


@app.command()
def approve(
    mutation: Mutation,
    db: Db = DEFAULT_DB,
    user: User = None,
    why: Why = None,
    as_json: Json = False,
) -> None:
    """Apply a held change to a golden value.

    Example: samewise approve 3 --db crm.db
    """
    _change(db, user, as_json, lambda workspace: workspace.approve(mutation, why=why))


@app.command()
def reject(
    mutation: Mutation,
    db: Db = DEFAULT_DB,
    user: User = None,
    why: Why = None,
    as_json: Json = False,
) -> None:
    """Refuse a held change to a golden value.

    Example: samewise reject 3 --db crm.db
    """
    _change(db, user, as_json, lambda workspace: workspace.reject(mutation, why=why))


@app.command()
def erase(
    records: Annotated[
        list[str], typer.Argument(metavar="REF_OR_ENTITY...", help="SOURCE:ID or entity ids.")
    ],
    db: Db = DEFAULT_DB,
    user: User = None,
    why: Why = None,
    as_json: Json = False,
) -> None:
    """Delete records and their history for good.

    Example: samewise erase customers:17 --db crm.db
    """
    _change(db, user, as_json, lambda workspace: workspace.erase(*records, why=why))


@app.command()
def rebuild(
    db: Db = DEFAULT_DB,
    preset: Preset = None,
    config: Config = None,
    user: User = None,
    why: Why = None,
    as_json: Json = False,
) -> None:
    """Resolve every record anew, keeping ids and decisions.

    Example: samewise rebuild --db crm.db
    """
    _change(
        db,
        user,
        as_json,
        lambda workspace: workspace.rebuild(preset=preset, config=config, why=why),
    )
