"""The successor sweep, and the commands around it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import samewise
from samewise.cli.options import DEFAULT_DB, Budget, Db, Json, User, Why
from samewise.cli.terminal import ProgressLines

if TYPE_CHECKING:
    from samewise import Leads

app = typer.Typer()

Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="The register's files.")]
SweepConfig = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings for the sweep.")]
Results = Annotated[
    Path | None, typer.Argument(metavar="[OUT]", help="The results of a sweep.", show_default=False)
]
LeadsDb = Annotated[
    str | None, typer.Option("--db", metavar="DB", help="A workspace that keeps leads.")
]
OutOrNone = Annotated[
    Path | None, typer.Option("--out", "-o", metavar="OUT", help="The folder for results.")
]
Dot = Annotated[
    str | None,
    typer.Option("--dot", "--id", metavar="N", help="One company, as predecessor or successor."),
]


@app.command()
def successors(
    folder: Folder,
    out: OutOrNone = None,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help="classic, for the published method.")
    ] = None,
    config: SweepConfig = None,
    suggestions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="From `suggest`. The approved ones apply.")
    ] = None,
    dot: Dot = None,
    db: LeadsDb = None,
    user: User = None,
    as_json: Json = False,
) -> None:
    """Find companies that were shut down and came back. The results are leads.

    Example: samewise successors fmcsa -o out
    """
    if out is None and dot is None and db is None:
        raise typer.BadParameter(
            "give a folder for the results, or --db, or --dot", param_hint="-o"
        )
    from samewise.api.leads import RESULT_STARTS, check_room_for_some
    from samewise.formats.output import check_replaceable

    if out is not None:
        check_replaceable(out, RESULT_STARTS)
        if dot is not None:
            check_room_for_some(out)
    progress = ProgressLines()
    found = samewise.successors(
        folder, preset=preset, config=config, suggestions=suggestions, dot=dot, progress=progress
    )
    progress("Writing")
    if out is not None:
        found.write(out)
    if db is not None:
        with samewise.Workspace(db, user=user, progress=progress) as workspace:
            workspace.keep_leads(found)
    from samewise.cli import successor_views

    successor_views.print_sweep(found, out, as_json)


def _saved(
    results: Path | None, db: str | None, verdict: str | None = None, **filters: Any
) -> Leads:
    if (results is None) == (db is None):
        raise typer.BadParameter("give either the folder of a sweep or --db")
    if db is not None:
        with samewise.Workspace(db) as workspace:
            return workspace.leads(verdict=verdict, **filters)
    if verdict is not None:
        raise typer.BadParameter("only a workspace has verdicts", param_hint="--verdict")
    return samewise.leads(str(results), **filters)


@app.command()
def leads(
    results: Results = None,
    db: LeadsDb = None,
    min_score: Annotated[float | None, typer.Option(metavar="S", help="From 0 to 1.")] = None,
    min_gap: Annotated[
        int | None, typer.Option(metavar="DAYS", help="Negative for a start before the shutdown.")
    ] = None,
    max_gap: Annotated[int | None, typer.Option(metavar="DAYS")] = None,
    having: Annotated[
        list[str] | None,
        typer.Option(
            "--with", metavar="SIGNAL", help="Must have fired; a,b is either. May be repeated."
        ),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="SIGNAL", help="Must not have fired.")
    ] = None,
    dot: Dot = None,
    verdict: Annotated[
        str | None, typer.Option(metavar="WORD", help="confirmed, dismissed or open.")
    ] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", min=0, help="Only the best N.")] = None,
    out: OutOrNone = None,
    as_json: Json = False,
) -> None:
    """List and filter saved leads, without sweeping again.

    Example: samewise leads out --min-score 0.7 --with vin-overlap,exact-identifier
    """
    found = _saved(
        results, db, verdict, min_score=min_score, min_gap=min_gap, max_gap=max_gap,
        having=having or (), without=without or (), dot=dot, limit=limit,
    )  # fmt: skip
    if out is not None:
        found.write(out)
    from samewise.cli import successor_views

    successor_views.print_saved(found, out, limit, as_json)


@app.command()
def judge(
    predecessor: Annotated[str, typer.Argument(help="Its id, such as a DOT number.")],
    successor: str,
    verdict: Annotated[str, typer.Argument(help="confirmed, dismissed or open.")],
    db: Db = DEFAULT_DB,
    user: User = None,
    why: Why = None,
    as_json: Json = False,
) -> None:
    """Give a verdict on a lead. It outlasts later sweeps, and merges nothing.

    Example: samewise judge 1001 2002 dismissed --why "a sold truck" --db leads.db
    """
    with samewise.Workspace(db, user=user, progress=ProgressLines()) as workspace:
        report = workspace.judge(predecessor, successor, verdict, why=why)
    from samewise.cli import printing

    if as_json:
        return printing.print_json(report)
    return printing.say(f"The verdict is event {report.event}.", "bold")


@app.command()
def publish(
    url: Annotated[str, typer.Argument(help="Such as http://localhost:9200.")],
    results: Results = None,
    db: LeadsDb = None,
    alias: Annotated[
        str, typer.Option(metavar="NAME", help="What queries go to.")
    ] = "chameleon-candidates",
    as_json: Json = False,
) -> None:
    """Publish leads to OpenSearch or Elasticsearch, in place of the last ones.

    Example: samewise publish http://localhost:9200 out
    """
    done = _saved(results, db).publish(url, alias=alias, progress=ProgressLines())
    from samewise.cli import printing

    if as_json:
        return printing.print_json(done)
    return printing.say(
        f"Leads published: {done.leads:,}. {done.alias} now means {done.index}.", "bold"
    )


@app.command()
def fetch(
    folder: Folder,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="One file. May be repeated.")
    ] = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Also the files that are there.")
    ] = False,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Another portal.")] = None,
    config: SweepConfig = None,
    as_json: Json = False,
) -> None:
    """Download FMCSA's files, or resume. An app token may be in SOCRATA_APP_TOKEN.

    Example: samewise fetch fmcsa
    """
    files = samewise.fetch(
        folder, only=only or (), refresh=refresh, url=url, config=config, progress=ProgressLines()
    )
    from samewise.cli import successor_views

    successor_views.print_fetched(files, as_json)


@app.command()
def suggest(
    folder: Folder,
    file: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE", help="Where suggestions are added.")
    ] = Path("suggestions.toml"),
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would be sent.")
    ] = False,
    budget: Budget = None,
    config: SweepConfig = None,
    as_json: Json = False,
) -> None:
    """Ask the LLM which values are placeholders, and which dates are mixed.

    Example: samewise suggest fmcsa -o suggestions.toml
    """
    found = samewise.suggest(
        folder, file, config=config, dry_run=dry_run, budget=budget, progress=ProgressLines()
    )
    from samewise.cli import printing, successor_views

    if as_json:
        return printing.print_json(found)
    return successor_views.print_suggested(found, file)
