"""The `samewise` command."""

import gc
import json
import os
import sys
import tomllib
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

import samewise
from samewise.cli import (
    ownership_commands,
    server_commands,
    successor_commands,
    workspace_commands,
)
from samewise.cli.options import (
    DEFAULT_DB,
    Budget,
    Config,
    DbOrNone,
    Decisions,
    Files,
    FilesOrNone,
    Json,
    Link,
    Llm,
    MergeProbability,
    Out,
    Preset,
)
from samewise.cli.process import tune_for_one_run

app = typer.Typer(
    help="Find the rows that are the same company or person, and say why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"samewise {version('samewise')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def resolve(
    files: Files,
    out: Out,
    link: Link = False,
    preset: Preset = None,
    config: Config = None,
    decisions: Decisions = None,
    merge_probability: MergeProbability = None,
    llm: Llm = False,
    llm_dry_run: Annotated[
        bool, typer.Option("--llm-dry-run", help="Only count the calls that --llm would make.")
    ] = False,
    llm_budget: Budget = None,
    as_json: Json = False,
) -> None:
    """Group rows into entities.

    Example: samewise resolve a.csv b.xlsx -o out
    """
    from samewise.cli.terminal import ProgressLines
    from samewise.formats.output import check_destination

    check_destination(out, filter(None, [*files, config, *(decisions or [])]))
    progress = ProgressLines()
    result = samewise.resolve(
        *files,
        link=link,
        preset=preset,
        config=config,
        decisions=decisions or (),
        merge_probability=merge_probability,
        llm=llm,
        llm_dry_run=llm_dry_run,
        llm_budget=llm_budget,
        progress=progress,
    )
    progress("Writing")
    result.write(out)
    from samewise.cli import printing, views

    if as_json:
        printing.print_json(result.summary)
    else:
        views.print_reading(result.settings)
        views.print_summary(result.summary, out)
        if result.summary.review_pairs and not decisions:
            is_stated = link or config or merge_probability
            views.print_way_to_review(files, preset, out / "settings.toml" if is_stated else None)


def _resolved(
    files: list[Path] | None, db: str | None, options: dict[str, Any]
) -> AbstractContextManager[samewise.Result | samewise.Workspace]:
    from samewise.cli.terminal import ProgressLines

    db = db if db or files else os.environ.get("SAMEWISE_DB", DEFAULT_DB)
    if db is None:
        return nullcontext(samewise.resolve(*files or (), **options, progress=ProgressLines()))
    if files or any(options.values()):
        raise typer.BadParameter("a workspace has its own records and settings", param_hint="--db")
    return samewise.Workspace(db, progress=ProgressLines())


@app.command()
def explain(
    left: Annotated[str, typer.Argument(metavar="REF", help="A record, as SOURCE:ID.")],
    right: Annotated[str, typer.Argument(metavar="REF", help="Another record.")],
    files: FilesOrNone = None,
    db: DbOrNone = None,
    link: Link = False,
    preset: Preset = None,
    config: Config = None,
    decisions: Decisions = None,
    merge_probability: MergeProbability = None,
    llm: Llm = False,
    as_json: Json = False,
) -> None:
    """Show why two records are together or apart.

    Example: samewise explain a:17 b:4 a.csv b.xlsx
    """
    options = {
        "link": link,
        "preset": preset,
        "config": config,
        "decisions": decisions or (),
        "merge_probability": merge_probability,
        "llm": llm,
    }
    with _resolved(files, db, options) as resolved:
        explanation = resolved.explain(left, right)
    from samewise.cli import printing, views

    (printing.print_json if as_json else views.print_explanation)(explanation)


@app.command()
def editions(
    files: FilesOrNone = None,
    db: DbOrNone = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Also count by this column.")
    ] = None,
    between: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="EARLIER LATER", help="The two sources to compare."),
    ] = None,
    preset: Preset = None,
    config: Config = None,
    decisions: Decisions = None,
    llm: Llm = False,
    as_json: Json = False,
) -> None:
    """Count the entities in each source, and list who is new, returning and gone.

    Example: samewise editions fair_2025.csv fair_2026.csv --preset exhibitors --by tier
    """
    options = {"preset": preset, "config": config, "decisions": decisions or (), "llm": llm}
    with _resolved(files, db, options) as resolved:
        found = resolved.editions(by=by, between=between)
    from samewise.cli import policy_views, printing

    (printing.print_json if as_json else policy_views.print_editions)(found)


@app.command()
def preset(
    name: Annotated[
        str, typer.Argument(help="kyc, exhibitors, or for `successors` fmcsa, classic or register.")
    ],
    as_json: Json = False,
) -> None:
    """Print a preset, to save, edit and pass as --config.

    Example: samewise preset kyc > policy.toml
    """
    text = samewise.preset(name)
    typer.echo(json.dumps(tomllib.loads(text), indent=2) if as_json else text.rstrip())


@app.command()
def profile(
    files: Files, preset: Preset = None, config: Config = None, as_json: Json = False
) -> None:
    """Show how each column would be read, without resolving.

    Example: samewise profile a.csv
    """
    from samewise.cli.terminal import ProgressLines

    found = samewise.profile(*files, preset=preset, config=config, progress=ProgressLines())
    from samewise.cli import printing, views

    (printing.print_json if as_json else views.print_profile)(found)


@app.command()
def evaluate(
    clusters: Annotated[Path, typer.Argument(help="A clusters.csv.")],
    truth: Annotated[Path, typer.Argument(help="Labels for all or some records, or for pairs.")],
    as_json: Json = False,
) -> None:
    """Score clusters against labels, and explain the worst errors.

    Example: samewise evaluate out/clusters.csv truth.csv
    """
    from samewise.cli.terminal import ProgressLines

    found = samewise.evaluate(clusters, truth, progress=ProgressLines())
    from samewise.cli import printing, views

    (printing.print_json if as_json else views.print_evaluation)(found)


app.add_typer(workspace_commands.app)
app.add_typer(server_commands.app)
app.add_typer(ownership_commands.app)
app.add_typer(successor_commands.app)


def run() -> None:
    # These do one large job after another, and would hold on to the room of each.
    is_serial = sys.argv[1:2] in (["successors"], ["suggest"], ["serve"])
    tune_for_one_run(keep_freed_memory=not is_serial)
    try:
        app(prog_name="samewise")
    except (samewise.SamewiseError, MemoryError) as error:
        from samewise.cli.terminal import printable

        typer.echo(f"samewise: {printable(str(error)) or 'out of memory'}", err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # spares the interpreter a last pass over every object
