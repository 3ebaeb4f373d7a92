"""The `samewise` command."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import samewise
from samewise.cli import workspace_commands
from samewise.cli.options import (
    DEFAULT_DB,
    Config,
    Decisions,
    Files,
    Json,
    Link,
    MergeProbability,
    Out,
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
    config: Config = None,
    decisions: Decisions = None,
    merge_probability: MergeProbability = None,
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
        config=config,
        decisions=decisions or (),
        merge_probability=merge_probability,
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


@app.command()
def explain(
    left: Annotated[str, typer.Argument(metavar="REF", help="A record, as SOURCE:ID.")],
    right: Annotated[str, typer.Argument(metavar="REF", help="Another record.")],
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...")] = None,
    db: Annotated[
        str | None, typer.Option("--db", metavar="DB", help="A workspace, in place of files.")
    ] = None,
    link: Link = False,
    config: Config = None,
    decisions: Decisions = None,
    merge_probability: MergeProbability = None,
    as_json: Json = False,
) -> None:
    """Show why two records are together or apart.

    Example: samewise explain a:17 b:4 a.csv b.xlsx
    """
    from samewise.cli.terminal import ProgressLines

    db = db if db or files else os.environ.get("SAMEWISE_DB", DEFAULT_DB)
    if db is None:
        explanation = samewise.explain(
            left,
            right,
            *files or (),
            link=link,
            config=config,
            decisions=decisions or (),
            merge_probability=merge_probability,
            progress=ProgressLines(),
        )
    elif files or link or config or decisions or merge_probability:
        raise typer.BadParameter("a workspace has its own records and settings", param_hint="--db")
    else:
        with samewise.Workspace(db, progress=ProgressLines()) as workspace:
            explanation = workspace.explain(left, right)
    from samewise.cli import printing, views

    (printing.print_json if as_json else views.print_explanation)(explanation)


@app.command()
def profile(files: Files, config: Config = None, as_json: Json = False) -> None:
    """Show how each column would be read, without resolving.

    Example: samewise profile a.csv
    """
    from samewise.cli.terminal import ProgressLines

    found = samewise.profile(*files, config=config, progress=ProgressLines())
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


def run() -> None:
    tune_for_one_run()
    try:
        app(prog_name="samewise")
    except (samewise.SamewiseError, MemoryError) as error:
        from samewise.cli.terminal import printable

        typer.echo(f"samewise: {printable(str(error)) or 'out of memory'}", err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # spares the interpreter a last pass over every object
