"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="CSV, TSV, xlsx, Parquet or JSON Lines.")
]
Link = Annotated[bool, typer.Option("--link", help="No source has duplicates within itself.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="An edited settings.toml.")]
Decisions = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="An edited review.csv. May be repeated.")
]
MergeProbability = Annotated[
    float | None,
    typer.Option(metavar="P", help="How likely a match must be to merge [default: 0.8]."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Out = Annotated[Path, typer.Option("--out", "-o", metavar="OUT", help="The folder for results.")]
Db = Annotated[
    str,
    typer.Option(
        "--db", metavar="DB", envvar="SAMEWISE_DB", help="A file path or a postgresql:// URL."
    ),
]
DEFAULT_DB = "samewise.db"
